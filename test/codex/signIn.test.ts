import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { startChat } from "../support/session";

test("a browser sign-in gives its page, and can be cancelled", async () => {
  const { account } = (await startChat({ needsSignIn: true })).session;
  await expect.poll(() => account.signIn).toBeDefined();
  const url = await account.startSignIn({ type: "chatgpt" });
  expect(new URL(url).searchParams.get("redirect_uri")).toMatch(/^http:\/\/(localhost|127\.0\.0\.1):/);
  expect(account.signIn).toEqual({ step: "browser", url });
  await account.cancelSignIn();
  expect(account.signIn).toMatchObject({ step: "choose", error: undefined });
});

test("an API key signs in, and is kept by Codex alone", async () => {
  const { chat, session, sandbox, log } = await startChat({ needsSignIn: true });
  const { account } = session;
  await expect.poll(() => account.signIn).toMatchObject({ step: "choose", optional: false });
  await account.startSignIn({ type: "apiKey", apiKey: "sk-made-up-for-a-test" });
  expect(account).toMatchObject({ signIn: undefined, label: "API key" });
  await chat.turn();
  const stored = globFiles(sandbox.storage).map((file) => readFileSync(file, "utf8"));
  expect([...stored, ...log.lines].join()).not.toContain("made-up-for-a-test");
  await account.signOut();
  expect(account.signIn.step).toBe("choose");
});

const globFiles = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
