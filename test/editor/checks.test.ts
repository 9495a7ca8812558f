import { beforeAll, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, composer, transcript } from "../support/panel.mjs";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

const CHECK = `echo "✓ parses seconds"
until [ -e go.log ]; do sleep 0.05; done
grep -q clock retry.ts || { echo "✗ waits before the third try: retry.ts:1 has no clock"; exit 1; }`;
const tasks = [
  { label: "Unit tests", type: "shell", command: "sh", args: ["${workspaceFolder}/check.sh"], group: "test" },
  { label: "This file", type: "shell", command: "sh ${file}" },
];

let editor;
beforeAll(async () => {
  editor = await openSharedEditor({
    files: {
      "retry.ts": "timer\n",
      "check.sh": CHECK,
      ".gitignore": "*.log\n",
      ".vscode/tasks.json": JSON.stringify({ version: "2.0.0", tasks }),
    },
  });
});

test("a task becomes the check, which is stopped, fixed, passed and outdated, across a reload", async () => {
  const { page, model, sandbox } = editor;
  let chat = await editor.reset();
  const line = () => chat.getByRole("group", { name: "Check" });
  const row = page.getByRole("tree", { name: "Threads" }).getByRole("treeitem", { name: /Fix the retry/ });
  const choices = page.locator(".quick-input-list .monaco-list-row");

  await editor.send("/check npm test\nand then fix it");
  await chat.getByText("A check is one line").waitFor();
  await expect.poll(() => composer(chat).inputValue()).toBe("/check npm test\nand then fix it");
  await composer(chat).fill("/check ");
  await composer(chat).press("Enter");
  await choices.filter({ hasText: "Unit tests" }).waitFor();
  expect(await choices.allInnerTexts()).toEqual(["Unit testssh ./check.sh"]);
  await choices.last().click();
  await expect.poll(() => page.locator(".quick-input-box input").inputValue()).toBe("sh ./check.sh");
  await page.keyboard.press("Enter");
  await line().getByText("sh ./check.sh").waitFor();

  model.script(run("echo sleep > retry.ts"), say("The timer is gone, and the tests pass."));
  await editor.send("Fix the retry test");
  await line().getByText("✓ parses seconds").waitFor();
  await inspectLook(editor, chat, "check-running");
  await button(chat, "Stop").click();
  await transcript(chat).getByText("sh ./check.sh was stopped").waitFor();

  writeFiles(sandbox.workspace, { "go.log": "" });
  await button(chat, "Run again").dblclick();
  await transcript(chat).getByText("sh ./check.sh failed with exit code 1").waitFor();
  await inspectLook(editor, chat, "check-failed");
  await button(chat, "Output").click();
  await page.locator(".view-line", { hasText: "has no clock" }).waitFor();

  model.script(run("echo clock > retry.ts"), say("It takes a clock now."));
  await button(chat, "Fix").dblclick();
  await transcript(chat).getByText("sh ./check.sh passed").waitFor();
  await transcript(chat).getByText("The check failed: round 1 of 5").waitFor();
  expect([model.requests.length, copiesOf(model.last, "retry.ts:1 has no clock")]).toEqual([4, 1]);
  await expect.poll(() => row.getAttribute("aria-label")).toMatch(/Check passed, 1 file/);
  await inspectLook(editor, chat, "check-passed");

  await editor.reload();
  chat = await editor.openChat();
  await transcript(chat).getByText("sh ./check.sh passed").waitFor();
  writeFiles(sandbox.workspace, { "retry.ts": "edited elsewhere\n" });
  await transcript(chat).getByText("sh ./check.sh passed · out of date").waitFor();
  await expect.poll(() => row.getAttribute("aria-label")).toMatch(/Check passed, out of date/);
  await inspectLook(editor, chat, "check-outdated");
  await editor.send("/check clear");
  await line().waitFor({ state: "detached" });
});
