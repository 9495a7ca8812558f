import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEditor } from "../support/editor.mjs";
import { button, composer, transcript, turnsEnded } from "../support/panel.mjs";
import { copiesOf, gate, patch, run, runEscalated, say, think } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor;
const onDisk = (name) => readFileSync(path.join(editor.sandbox.workspace, name), "utf8");

const workspace = {
  files: {
    "src/retry.ts": "export const delay = 100;\nexport const tries = 1;\n",
    "SOUL.md": "Speak like a sailor.",
  },
  settings: { "codexThreads.access": "ask" },
};

test("a first message is typed at once, its reply streams, and a command and a patch wait for approval", async () => {
  // Only a folder that was never used shows the first welcome.
  editor = await openEditor(workspace);
  onTestFinished(editor.close);
  const { model } = editor;
  const chat = await editor.openChat();
  await chat.getByText("Codex will trust this folder").waitFor();
  await editor.page.keyboard.type("Why does it fail?");
  expect(await composer(chat).inputValue()).toBe("Why does it fail?");
  await editor.screenshot("welcome");

  const rest = gate();
  model.script(
    [think("**Reading the retry code**\n\nIt may be the timer."), run("cat src/retry.ts")],
    [
      say(["The timer is real, ", rest, "so the test races."]),
      runEscalated("echo ran > ran.txt", "To leave a mark."),
    ],
    patch("*** Update File: src/retry.ts", "@@", "-export const tries = 1;", "+export const tries = 3;"),
    say("Fixed in [retry.ts](src/retry.ts:2):\n\n```ts\nexport const tries = 3; // was 1\n```"),
  );
  await editor.page.keyboard.press("Enter");
  await transcript(chat).getByText("The timer is real,").waitFor();
  await button(chat, "Stop").waitFor();
  rest.open();

  const command = chat.getByRole("region", { name: "Run this command?" });
  await command.waitFor();
  expect(await command.innerText()).toContain("echo ran > ran.txt");
  expect(await command.innerText()).toContain("To leave a mark.");
  await editor.page.keyboard.type("y a ");
  expect(await composer(chat).inputValue()).toBe("y a ");
  await editor.screenshot("command-approval");
  await button(chat, "Approve").click();

  const change = chat.getByRole("region", { name: "Change this file?" });
  await change.getByText("+export const tries = 3;").waitFor();
  await editor.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await editor.screenshot("patch-approval");
  expect(onDisk("src/retry.ts")).toContain("tries = 1");
  await button(chat, "Approve").click();

  await turnsEnded(chat, 1);
  await button(chat, "Undo turn").waitFor();
  expect([onDisk("ran.txt"), onDisk("src/retry.ts").split("\n")[1]]).toEqual([
    "ran\n",
    "export const tries = 3;",
  ]);
  await expect.poll(() => chat.locator(".hljs-keyword").allInnerTexts()).toEqual(["export", "const"]);
  expect(await button(chat, "Stop").count()).toBe(0);
  await editor.screenshot("turn");
});

test("an edited SOUL.md and a new skill reach the model once, and a reload keeps the thread, its figures and the draft", async () => {
  editor = await openSharedEditor(workspace);
  const { model } = editor;
  let chat = await editor.reset();
  model.script(run("cat src/retry.ts"), say("The timer is real."));
  await editor.send("Why does it fail?");
  await turnsEnded(chat, 1);
  editor.sandbox.write({
    "SOUL.md": "Speak like a judge.",
    ".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ships it\n---\nRun the blue script.",
  });
  await editor.send("And now?");
  await turnsEnded(chat, 2);
  expect(["Speak like a judge.", "Run the blue script."].map((text) => copiesOf(model.last, text))).toEqual([
    1, 1,
  ]);
  await chat.getByText("Synced SOUL.md (changed), skill deploy (new)").waitFor();

  await composer(chat).fill("Half a thought");
  await button(chat, "History").click();
  await chat
    .getByRole("button", { name: /^Why does it fail/ })
    .first()
    .waitFor();
  await editor.reload();
  chat = await editor.openChat();
  await turnsEnded(chat, 2);
  expect(await composer(chat).inputValue()).toBe("Half a thought");
  expect(await chat.getByTitle("Show the tokens and the speed").count()).toBe(2);

  await composer(chat).press("Enter");
  await turnsEnded(chat, 3);
  expect(
    ["Why does it fail?", "Half a thought", "Speak like a judge."].map((text) => copiesOf(model.last, text)),
  ).toEqual([1, 1, 1]);
});
