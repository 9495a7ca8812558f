import { writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, composer, newThread, transcript, turnsEnded } from "../support/panel.mjs";
import { copiesOf, gate, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { HOUR, limitUntil } from "../support/waking";

let editor;
beforeAll(async () => {
  editor = await openSharedEditor({ files: { "retry.ts": "export const RETRIES = 3;\n" } });
});

test("messages wait in the queue for a thread, a command, a limit and a time, and outlast a reload", async () => {
  const { model, page } = editor;
  let chat = await editor.reset();
  const entry = (text) => chat.getByRole("list", { name: "Queue" }).locator("> li").filter({ hasText: text });
  const typedText = () => composer(chat).inputValue();
  const found = gate();
  model.script(
    say(["The timer is real", found, "."]),
    run("until [ -e go ]; do sleep 0.1; done; echo 2 failed; exit 1", { yield_time_ms: 250 }),
    limitUntil(Date.now() + 2 * HOUR),
  );
  await editor.send("Find out why the retry test is flaky");
  await transcript(chat).getByText("The timer is real").waitFor();
  await newThread(chat);
  await editor.send("Run the tests");
  await button(chat, "Continue when the limit resets").waitFor();
  await inspectLook(editor, chat, "waking-offers");
  await button(chat, "Continue when the limit resets").click();
  await button(chat, "Tell Codex when this ends").click();
  await entry("Tell Codex when this ends").waitFor();

  await editor.send("/later 20x look again");
  await chat.getByRole("alert").getByText("“20x” is not a time").waitFor();
  expect(await typedText()).toBe("/later 20x look again");
  await composer(chat).fill("");
  await composer(chat).pressSequentially("/later 20m look again at @retry");
  await chat
    .getByRole("option", { name: /retry\.ts/ })
    .first()
    .click();
  await button(chat, "Remove retry.ts").waitFor();
  for (let presses = 0; presses < 2; presses++) await page.keyboard.press("Enter");
  await entry("look again").getByText("Waits until").waitFor();
  await expect.poll(typedText).toBe("");

  await editor.send("/later Fix what it found");
  await page.locator(".quick-input-list").getByText("when it finishes").waitFor();
  await editor.screenshot("waking-pick");
  expect(await typedText()).toBe("/later Fix what it found");
  await editor.pick("Find out why");
  await entry("Fix what it found").waitFor();
  await page.getByRole("treeitem", { name: /Run the tests.*Sends / }).waitFor();
  await inspectLook(editor, chat, "waking-queue");
  expect([await entry("").count(), model.requests.length]).toEqual([4, 3]);

  found.open();
  await turnsEnded(chat, 2);
  expect([copiesOf(model.last, "Fix what it found"), copiesOf(model.last, "The timer is real.")]).toEqual([
    1, 1,
  ]);
  writeFileSync(path.join(editor.sandbox.workspace, "go"), "");
  await turnsEnded(chat, 3);
  expect(copiesOf(model.last, "\n2 failed\n")).toBe(1);
  await inspectLook(editor, chat, "waking-sent");

  await editor.reload();
  chat = await editor.openChat();
  await button(entry("look again"), "Cancel").click();
  await expect.poll(typedText).toMatch(/^look again at @retry\.ts$/);
  await editor.command("Codex Threads: Send Later…");
  await page.locator(".quick-input-box input[placeholder^='Pick when']").fill("1s");
  await page.keyboard.press("Enter");
  await turnsEnded(chat, 4);
  expect([copiesOf(model.last, "RETRIES = 3"), await typedText(), await entry("").count()]).toEqual([
    1,
    "",
    0,
  ]);
});
