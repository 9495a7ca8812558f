import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEditor } from "../support/editor.mjs";
import { fakeCodex } from "../support/fakeCodex";
import { inspectLook } from "../support/look.mjs";
import { button, codexServers, composer, turnsEnded } from "../support/panel.mjs";
import { copiesOf } from "../support/scriptedModel.mjs";
import { userServer } from "../support/userServer";

async function open(options) {
  const editor = await openEditor(options);
  onTestFinished(editor.close);
  return { editor, chat: await editor.openChat() };
}

test("with no folder the panel offers to open one, and nothing starts until that is trusted", async () => {
  const { editor, chat: empty } = await open({ folders: [], trusted: false });
  await button(empty, "Open Folder").waitFor();
  await inspectLook(editor, empty, "no-folder");

  await editor.load(`${editor.server.url}/?${new URLSearchParams({ folder: editor.sandbox.workspace })}`);
  const chat = await editor.openChat();
  await button(chat, "Manage Workspace Trust").waitFor();
  await inspectLook(editor, chat, "untrusted");
  expect(readdirSync(editor.sandbox.codexHome)).toEqual(["config.toml"]);
  await button(chat, "Manage Workspace Trust").click();
  await editor.page.getByRole("button", { name: "Trust", exact: true }).click();
  await composer(await editor.openChat()).waitFor();
  await expect.poll(() => readdirSync(editor.sandbox.codexHome).length).toBeGreaterThan(1);
});

test("signed out, too old, crashed, without a token and misconfigured each have a way on, and the draft stays", async () => {
  const { editor, chat } = await open({ needsSignIn: true, folders: ["api", "web"] });
  const goTo = async (folder) => {
    await editor.command("Codex Threads: Choose Folder…");
    await editor.pick(`/${folder}`);
  };
  await button(chat, "Use an API key").waitFor();
  await goTo("web");
  await expect.poll(() => codexServers(editor)).toHaveLength(2);
  await inspectLook(editor, chat, "signed-out");
  await button(chat, "Use an API key").click();
  await editor.page.locator(".quick-input-box input[type=password]").fill("sk-made-up");
  await editor.page.keyboard.press("Enter");
  await chat.getByText("Work with Codex in web").waitFor();
  await expect.poll(() => chat.evaluate(() => document.hasFocus())).toBe(true);
  await goTo("api");
  await chat.getByText("Work with Codex in api").waitFor();
  await composer(chat).fill("Keep me");

  const use = (name, options) =>
    editor.configure({ "codexThreads.codexPath": fakeCodex(path.join(editor.sandbox.root, name), options) });
  use("old", { version: "0.100.0" });
  await chat.getByText("Your Codex is too old").waitFor();
  await inspectLook(editor, chat, "too-old");

  use("crashing", { body: "echo 'panic: out of luck, key sk-abcdefghijklmnopqrstuvwx' >&2; exit 1" });
  await chat.getByText("out of luck").waitFor();
  expect(await chat.getByRole("alert").innerText()).not.toContain("abcdefghijkl");
  await inspectLook(editor, chat, "crashed");

  const remote = await userServer(editor.sandbox);
  editor.configure({ "codexThreads.transport": "attach", "codexThreads.serverUrl": remote.url });
  await chat.getByText("wants a token").waitFor();
  await inspectLook(editor, chat, "no-token");
  await button(chat, "Set Token").click();
  await editor.page.locator(".quick-input-box input[type=password]").fill(remote.token);
  await editor.page.keyboard.press("Enter");
  await chat.getByText("wants a token").waitFor({ state: "detached" });
  await chat.getByRole("button", { name: /^Model:/ }).waitFor();
  await expect.poll(() => chat.getByText("Reconnecting").count()).toBe(0);
  await editor.command("Codex Threads: Show Status");
  await editor.pick(remote.url);
  const config = path.join(editor.sandbox.codexHome, "config.toml");
  const sound = readFileSync(config, "utf8");
  appendFileSync(config, "\n= broken");
  await composer(chat).press("Enter");
  await chat.getByText("Codex cannot read its config").waitFor();
  await inspectLook(editor, chat, "broken-config");

  writeFileSync(config, sound);
  await button(chat, "Try again").click();
  await turnsEnded(chat, 1);
  expect(copiesOf(editor.model.last, "Keep me")).toBe(1);
});
