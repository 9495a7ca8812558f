import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { git } from "../support/changes";
import { inspectLook } from "../support/look.mjs";
import { button } from "../support/panel.mjs";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, patch, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { textIn } from "../support/typist.mjs";

let editor, page, chat;
const at = (name) => path.join(editor.sandbox.workspace, name);
const onDisk = (name) => (existsSync(at(name)) ? readFileSync(at(name), "utf8") : undefined);
const listRow = (hasText) => page.locator(".quick-input-list .monaco-list-row", { hasText });
const lens = (hasText) => page.locator(".codelens-decoration a:visible", { hasText });
const lastTurn = () => chat.locator(".row-turn").last();
const raise = patch("*** Update File: src/limits.js", "@@", "-const tries=1", "+const tries=3");

async function turn(replies, meanwhile) {
  const done = `Done with ${editor.model.requests.length}.`;
  editor.model.script(...replies, say(done));
  await editor.send("Go on.");
  await meanwhile?.();
  await chat.getByRole("log").getByText(done).waitFor();
  await button(chat, "Stop").waitFor({ state: "hidden" });
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { "src/limits.js": "const tries=1\n", "notes.md": "Notes\n", "old/a.txt": "a\n" },
    settings: { "git.enabled": false },
    prepare: ({ sandbox }) => git(sandbox.workspace, "init", "add .", "commit -m one"),
  });
  ({ page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("an unsure change is listed apart with its reason, and Undo takes only the files that are ticked", async () => {
  const waiting = run("until [ -e ../go ]; do sleep 0.1; done", { yield_time_ms: 60_000 });
  await turn([raise, run("mv old new; echo built > report.txt"), waiting], async () => {
    await chat.getByRole("log").getByText("until [").waitFor();
    editor.sandbox.write({ "notes.md": "Staged by the user\n" });
    git(editor.sandbox.workspace, "add notes.md");
    writeFiles(editor.sandbox.root, { go: "" });
  });
  await button(lastTurn(), "Changed 3 files").waitFor();
  await button(lastTurn(), "1 unsure change").waitFor();
  const list = chat.getByRole("region", { name: "Changed files" });
  await list.getByText("someone else was at work").waitFor();
  await list.getByTitle(/^report.txt\s.*\$ mv old new/).waitFor();
  await inspectLook(editor, chat, "changes-unsure");

  await button(lastTurn(), "Undo turn").click();
  await listRow("report.txt").first().waitFor();
  await editor.screenshot("undo-choice");
  await listRow(/^\s*report\.txt/)
    .getByRole("checkbox")
    .click();
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await button(lastTurn(), "Changed 3 files, 2 undone").waitFor();
  expect(["src/limits.js", "old/a.txt", "report.txt", "notes.md"].map(onDisk)).toEqual([
    "const tries=1\n",
    "a\n",
    "built\n",
    "Staged by the user\n",
  ]);
});

test("a line that has been reformatted is offered with its formatting", async () => {
  await turn([raise]);
  editor.sandbox.write({ "src/limits.js": "const tries = 3;\n" });
  await button(lastTurn(), "Undo turn").click();
  await listRow("Undo with Its Formatting").waitFor();
  await editor.screenshot("undo-formatting");
  await listRow("Undo with Its Formatting").click();
  await expect.poll(() => onDisk("src/limits.js")).toBe("const tries=1\n");
});

test("Ctrl+Z after a hunk's Undo brings the mark back once it is saved, and the model hears nothing", async () => {
  const inEditor = () => textIn(page.locator(".editor-instance"));
  await turn([raise]);
  await editor.openFile("limits.js");
  await lens("Undo").click();
  await expect.poll(inEditor).toContain("tries=1");
  await button(lastTurn(), "Redo turn").waitFor();

  await page.locator(".tab.active").click();
  await page.keyboard.press("Control+z");
  await expect.poll(inEditor).toContain("tries=3");
  await page.keyboard.press("Control+s");
  await lens("Keep").waitFor();
  await button(lastTurn(), "Undo turn").waitFor();
  await turn([]);
  expect(copiesOf(editor.model.last, "Note from the editor")).toBe(0);
});
