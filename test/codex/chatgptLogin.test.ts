import { expect, test } from "vitest";
import { chatgptLogin } from "../support/chatgptLogin";
import { gate } from "../support/scriptedModel.mjs";

const revoked = [401, { error: { code: "refresh_token_invalidated" } }];
const failedReads = (log) => log.lines.filter((line) => line.includes("could not be read")).length;

test("offline at the start there are models at once, and the account and limits follow by themselves", async () => {
  const { backend, open } = await chatgptLogin();
  backend.offline = true;
  const { session, log } = await open();
  const { account } = session;
  await expect.poll(() => failedReads(log)).toBeGreaterThan(0);
  expect(account.models.length).toBeGreaterThan(1);
  expect(account).toMatchObject({ label: "", limits: [], signedOut: false, signIn: undefined });

  account.offerSignIn();
  backend.offline = false;
  await expect.poll(() => account.limits).toMatchObject([{ usedPercent: 42 }]);
  expect(account).toMatchObject({ label: "ada@example.com, plus", signIn: { optional: true } });
});

test("the models do not wait for a slow account", async () => {
  const { backend, open } = await chatgptLogin();
  backend.answers.check = gate();
  const { session, log } = await open();
  await expect.poll(() => session.account.models.length).toBeGreaterThan(1);
  expect([session.account.label, failedReads(log)]).toEqual(["", 0]);
  backend.answers.check.open();
});

test("limits that keep being refused are asked for again, and the token is renewed only once", async () => {
  const { backend, open } = await chatgptLogin();
  backend.answers.usage = [401];
  const { session, log } = await open();
  await expect.poll(() => failedReads(log)).toBeGreaterThan(1);
  backend.answers = {};
  await expect.poll(() => session.account.limits).toHaveLength(1);
  expect(backend.asked.filter((name) => name === "token")).toHaveLength(1);
});

test.each([
  ["the account", "plus", { check: [401] }],
  ["the limits", "plus", { usage: [401] }],
  ["an organisation's config", "enterprise", { check: [401], bundle: [401] }],
])(
  "a revoked token that shows in reading %s leads to sign-in, and on from there",
  async (what, plan, answers) => {
    const { backend, open } = await chatgptLogin({ plan });
    backend.answers = { ...answers, token: revoked };
    const { account, notices } = (await open()).session;
    await expect.poll(() => account.signIn).toMatchObject({ step: "choose", optional: false });
    // Codex checks the account by itself too. If it is first, it says only that nobody is signed in.
    if (what !== "the account") expect(account.signIn.error).toContain("revoked");

    await account.startSignIn({ type: "apiKey", apiKey: "sk-made-up-for-a-test" });
    expect(account).toMatchObject({ signIn: undefined, signedOut: false, label: "API key" });
    await expect.poll(() => notices.all).toEqual([]);
  },
);

test("a config read that a sign-in cuts short is made again", async () => {
  const { open } = await chatgptLogin();
  const { session } = await open();
  let signingIn = true;
  async function keepReading() {
    while (signingIn) await session.readAccessRules();
  }
  async function signInOften() {
    for (const key of "abcde") {
      await session.account.startSignIn({ type: "apiKey", apiKey: `sk-made-up-${key}` });
    }
    signingIn = false;
  }
  await Promise.all([keepReading(), keepReading(), signInOften()]);
  expect([session.account.label, session.notices.all]).toEqual(["API key", []]);
});

test("an organisation's config that cannot be fetched holds messages, and is not blamed on config.toml", async () => {
  const { backend, model, open } = await chatgptLogin({ plan: "enterprise" });
  backend.offline = true;
  const { session, show } = await open();
  const chat = await show();
  await chat.send("Hello");
  expect(session.notices.all).toMatchObject([{ blocking: true, cause: "cloudConfig" }]);
  expect(chat.view.outbox).toMatchObject([
    { state: "held", problem: expect.stringContaining("organisation") },
  ]);
  expect([session.account.signIn, model.requests]).toEqual([undefined, []]);

  backend.offline = false;
  await session.server.restart();
  await expect.poll(() => session.account.limits).toHaveLength(1);
  expect(session.notices.all).toEqual([]);
});

test("OpenAI's own model is asked for a reasoning summary", async () => {
  const { model, open } = await chatgptLogin();
  const { session, show } = await open();
  await expect.poll(() => session.account.type).toBe("chatgpt");
  await (await show()).turn();
  expect(model.last.reasoning.summary).toBe("auto");
});
