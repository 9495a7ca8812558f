import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { git } from "../support/changes";
import { button } from "../support/panel.mjs";
import { gate, patch, run, say, waitFor } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { textIn } from "../support/typist.mjs";

const original = `// Retries a task.
const delay = 100;
const tries = 1;

export async function retry(task) {
  console.log("retrying");
  for (let n = 0; n < tries; n++) {
    if (await task()) return true;
  }
  return false;
}
`;

let editor, page, chat;
const at = (name) => path.join(editor.sandbox.workspace, name);
const onDisk = (name = "retry.js") => readFileSync(at(name), "utf8");

const lenses = (title) => page.locator(".codelens-decoration a:visible", { hasText: title });
const hunkCount = () => lenses("Keep").count();
const isDirty = async () => (await page.locator(".tab.active.dirty").count()) > 0;
const inEditor = () => textIn(page.locator(".editor-instance"));

/** Goes there by keys, since the lines move whenever marks come or go. */
async function typeAtEndOf(line, text) {
  const number = (await inEditor()).split("\n").findIndex((each) => each.includes(line));
  await page.locator(".tab.active").click();
  await page.locator(".editor-instance .monaco-editor.focused").waitFor();
  await page.keyboard.press("Control+Home");
  for (let down = 0; down < number; down++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

async function turn(...replies) {
  const done = `Done with ${editor.model.requests.length}.`;
  editor.model.script(...replies, say(done));
  await editor.send("Go on.");
  return async () => {
    await chat.getByRole("log").getByText(done).waitFor();
    await button(chat, "Stop").waitFor({ state: "hidden" });
  };
}
async function save() {
  await expect.poll(isDirty).toBe(true);
  await page.locator(".tab.active").click();
  await editor.command("File: Save");
}
const change = (from, to) => patch("*** Update File: retry.js", "@@", `-${from}`, `+${to}`);

/** A turn that leaves three hunks in retry.js, and a file that a command made. */
async function changeThreePlaces() {
  const ended = await turn(
    patch(
      ...["*** Update File: retry.js", "@@", "-const tries = 1;", "+const tries = 3;", "+const factor = 2;"],
      ...["@@", '-  console.log("retrying");'],
      ...["@@", "-  return false;", '+  throw new Error("gave up");'],
    ),
    run("echo from a command > notes.txt"),
  );
  await ended();
}

async function openWithThreeHunks() {
  await changeThreePlaces();
  await editor.openFile("retry.js");
  await expect.poll(hunkCount).toBe(3);
}

async function openUnchanged() {
  await editor.openFile("retry.js");
  await expect.poll(inEditor).toBe(original);
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { "retry.js": original, "numbers.txt": "1\n-\n2\n-\n3\n-\n4\n" },
    settings: {
      "editor.quickSuggestions": { other: "off" },
      "git.enabled": false,
      "codexThreads.saveBeforeTurn": "ask",
    },
    prepare: ({ sandbox }) => git(sandbox.workspace, "init", "add .", "commit -m one"),
  });
  ({ page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("a turn's diff shows what its patches and commands changed", async () => {
  await changeThreePlaces();
  await chat.getByRole("log").getByRole("button", { name: "Changed 2 files" }).click();
  const diff = page.locator(".multiDiffEditor");
  await diff.getByText("from a command").waitFor();
  await diff.locator(".line-insert").first().waitFor();
  await editor.screenshot("review");
  await diff
    .locator(".header", { hasText: "retry.js" })
    .getByLabel(/^Open File/)
    .click();
  await page.locator(".editor-actions").getByRole("button", { name: "Open File" }).click();
  await expect.poll(hunkCount, { message: "its copy leads on to the real file" }).toBe(3);
});

test("hunks are marked in the editor, and show their old lines", async () => {
  await openWithThreeHunks();
  for (const theme of ["light", "highContrast", "dark"]) {
    await editor.setTheme(theme);
    await editor.screenshot(`marks-${theme}`, ".part.editor");
  }
  await lenses("Show 1 removed line").click();
  await page.locator(".peekview-widget .line-delete", { hasText: "retrying" }).waitFor();
  await editor.screenshot("marks-old-lines", ".part.editor");
  await page.keyboard.press("Escape");
  await page.locator(".peekview-widget").waitFor({ state: "hidden" });
});

test("Keep and Undo settle one hunk each, which outlasts a reload, and Undo turn and Redo keep the user's edits", async () => {
  await openWithThreeHunks();
  await lenses("Keep").first().click();
  await expect.poll(hunkCount).toBe(2);
  // Keep goes on to the next change, and its peek puts the cursor back there as it opens.
  await page.locator(".peekview-widget .line-delete", { hasText: "retrying" }).waitFor();
  await typeAtEndOf("Retries", "");
  await page.locator(".statusbar-item", { hasText: "Ln 1," }).waitFor();
  for (const key of ["Control+'", "ArrowDown"]) await page.keyboard.press(key);
  await page.locator(".statusbar-item", { hasText: "Ln 7," }).waitFor();
  for (const key of ["Control+'", "u"]) await page.keyboard.press(key);
  await expect.poll(inEditor).toContain("retrying");
  await expect.poll(hunkCount).toBe(1);
  expect(onDisk()).toMatch(/tries = 3[^]*retrying[^]*gave up/);

  // The marks come back before the panel is opened.
  await page.locator(".activitybar .action-item", { has: page.getByLabel(/^Explorer/) }).click();
  await page.locator(".explorer-folders-view").waitFor();
  await editor.reload();
  await editor.openFile("retry.js");
  await expect.poll(hunkCount).toBe(1);
  chat = await editor.openChat();

  // Unsaved edits stay unsaved, and the file can still be saved.
  await typeAtEndOf("Retries", " Mine.");
  await button(chat, "Undo turn").click();
  await expect.poll(inEditor).toBe(original.replace("task.", "task. Mine."));
  expect([onDisk(), existsSync(at("notes.txt"))]).toEqual([original, false]);
  await button(chat, "Redo turn").waitFor();
  await save();
  await expect.poll(() => onDisk()).toBe(original.replace("task.", "task. Mine."));

  await button(chat, "Redo turn").click();
  await expect.poll(() => onDisk()).toMatch(/Mine[^]*tries = 3[^]*retrying[^]*gave up/);
  await button(chat, "Undo turn").waitFor();
  await editor.openFile("retry.js");
  await expect.poll(hunkCount, { message: "the kept hunk stays kept" }).toBe(1);
});

test("marks have an off switch, and a commit clears them", async () => {
  await openWithThreeHunks();
  editor.configure({ "codexThreads.reviewMarks": false });
  await expect.poll(hunkCount).toBe(0);
  editor.configure({ "codexThreads.reviewMarks": true });
  await expect.poll(hunkCount).toBe(3);
  git(editor.sandbox.workspace, "commit -am two");
  await expect.poll(hunkCount).toBe(0);
});

test("a patch to a file that is being typed in keeps both, and only the patch is undone", async () => {
  const typing = gate();
  await openUnchanged();
  const ended = await turn([waitFor(typing), change("const delay = 100;", "const delay = 250;")]);
  await expect.poll(() => editor.model.requests.length).toBe(1);
  await typeAtEndOf("retrying", " //");
  await expect.poll(isDirty).toBe(true);
  typing.open();
  const words = " the quick brown fox jumps over the lazy dog";
  await page.keyboard.type(words, { delay: 60 });
  await ended();
  await expect.poll(inEditor).toContain("delay = 250");
  await save();
  await expect.poll(() => onDisk()).toContain(`("retrying"); //${words}\n`);
  expect(onDisk()).toContain("delay = 250");

  await button(chat, "Undo turn").last().click();
  await expect.poll(() => onDisk()).toContain("delay = 100");
  expect(onDisk()).toContain(words);
  await expect.poll(inEditor).toContain("delay = 100");
});

test("asks once whether to save before a turn, and what is saved during one stays the user's", async () => {
  await openUnchanged();
  await typeAtEndOf("Retries", " Before.");
  const ended = await turn(
    run("cp retry.js seen.txt; until grep -q During retry.js; do sleep 0.1; done", { yield_time_ms: 30_000 }),
  );
  await page.getByRole("button", { name: "Cancel" }).click();
  await chat.getByText("You cancelled").waitFor();
  await button(chat, "Try again").click();
  await page.getByRole("button", { name: "Always Save" }).click();
  await expect.poll(() => existsSync(at("seen.txt")) && onDisk("seen.txt")).toContain("Before.");
  await typeAtEndOf("Retries", " During.");
  await page.keyboard.press("Control+s");
  await ended();
  await chat.locator(".row-turn").last().getByRole("button", { name: "Undo turn" }).click();
  await expect.poll(() => existsSync(at("seen.txt"))).toBe(false);
  expect(onDisk()).toContain("Before. During.");

  await typeAtEndOf("Retries", " Unasked.");
  await expect.poll(isDirty).toBe(true);
  const endedUnasked = await turn();
  await endedUnasked();
  expect(onDisk()).toContain("Unasked.");
});

test("an overlap with unsaved edits is shown, and nothing is overwritten", async () => {
  await openUnchanged();
  const ended = await turn(change("const delay = 100;", "const delay = 5;"));
  await ended();
  await expect.poll(inEditor).toContain("delay = 5;");
  await typeAtEndOf("delay = 5", " // mine");
  await expect.poll(inEditor).toContain("delay = 5; // mine");
  await button(chat, "Undo turn").last().click();
  const withMarkers = page.locator(".quick-input-list .monaco-list-row", {
    hasText: "Undo with Conflict Markers",
  });
  await page.getByPlaceholder("the same lines have unsaved edits").waitFor();
  await page.locator(".multiDiffEditor .view-line", { hasText: "<<<<<<< Yours" }).waitFor();
  await editor.screenshot("undo-conflict");
  expect(onDisk()).toContain("delay = 5;\n");

  await withMarkers.click();
  await expect.poll(inEditor).toMatch(/Yours\nconst delay = 5; \/\/ mine\n=======\nconst delay = 100;/);
});

test("a double click on Keep or Undo acts once, even if the second click meets the next change", async () => {
  const name = "numbers.txt";
  const hunks = () => expect.poll(hunkCount);
  const ended = await turn(run(`sed -i.old 's/[0-9]/&&/' ${name}`));
  await ended();
  await editor.openFile(name);
  await hunks().toBe(4);

  await editor.doubleClick(lenses("Keep").nth(0), lenses("Keep").nth(1));
  await hunks().toBe(3);
  await editor.doubleClick(lenses("Undo").nth(0), lenses("Undo").nth(1));
  await hunks().toBe(2);
  expect(onDisk(name)).toBe("11\n-\n2\n-\n33\n-\n44\n");

  const action = (title) => page.locator(".editor-actions").getByRole("button", { name: title });
  await editor.doubleClick(action(/^Keep Changes in File/), action(/^Undo Changes in File/));
  await hunks().toBe(0);
  expect(onDisk(name)).toBe("11\n-\n2\n-\n33\n-\n44\n");
});
