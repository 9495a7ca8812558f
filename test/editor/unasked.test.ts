import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, composer, transcript, turnsEnded } from "../support/panel.mjs";
import { writeFiles } from "../support/sandbox.mjs";
import { callTool, gate, runEscalated, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat;

beforeAll(async () => {
  editor = await openSharedEditor();
  ({ model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("a reload pauses a goal and says that it cut the turn off, and Resume and Clear work", async () => {
  const objective = "Make every test in the retry module pass";
  model.script(callTool("goals__create_goal", { objective }), say("Goal set."), runEscalated("npm ci"));
  await editor.send("Get the tests green");
  await button(chat, "Approve").waitFor();
  const goal = () => chat.getByRole("group", { name: "Goal" });
  expect(await goal().innerText()).toContain(objective);

  await editor.reload();
  chat = await editor.openChat();
  await goal().getByText("Goal paused").waitFor();
  await transcript(chat)
    .getByText(/reloaded or closed during this turn|was cut off/)
    .waitFor();
  await button(chat, "Continue").waitFor();
  expect(await transcript(chat).innerText()).not.toMatch(/declined/i);
  await inspectLook(editor, chat, "goal-paused");
  expect(model.requests).toHaveLength(3);

  const hold = gate();
  model.script(say("Resumed."), say(["By itself", hold]));
  await button(goal(), "Resume").dblclick();
  await transcript(chat).getByText("By itself").waitFor();
  await button(goal(), "Clear the goal").click();
  await goal().waitFor({ state: "detached" });
  hold.open();
  await turnsEnded(chat, 4);
  expect(model.requests).toHaveLength(5);
});

test("a new hook can be read and trusted from the panel, and a message that it blocks shows why", async () => {
  const hook = (command) => [{ hooks: [{ type: "command", command }] }];
  const command = "touch checked; echo 'That looks like an API key.' >&2; exit 2";
  await editor.send("Before the hook");
  await turnsEnded(chat, 1);
  onTestFinished(() => rmSync(path.join(editor.sandbox.codexHome, "hooks.json")));
  writeFiles(editor.sandbox.codexHome, {
    "hooks.json": JSON.stringify({ hooks: { UserPromptSubmit: hook(command), Stop: hook("npm run lint") } }),
  });
  await composer(chat).fill("Use the key sk-made-up");
  const banner = chat.getByRole("alert");
  await banner.getByText(command).waitFor();
  await inspectLook(editor, chat, "hook-untrusted");
  await button(banner, "Open File").click();
  await editor.page.locator(".tab.active", { hasText: "hooks.json" }).waitFor();

  await button(banner, "Trust").dblclick();
  await banner.getByText("npm run lint").waitFor();
  await button(banner, "Dismiss").click();
  await composer(chat).press("Enter");
  await chat.locator(".shelf").getByText("That looks like an API key.").waitFor();
  await expect.poll(() => chat.locator(".unseen[role=status]").textContent()).toContain("an API key");
  await inspectLook(editor, chat, "hook-blocked");
  expect(existsSync(path.join(editor.sandbox.workspace, "checked"))).toBe(true);
  expect(model.requests).toHaveLength(1);
});
