import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { askGit, filesIn, initRepository, writeHook } from "../support/changes";
import { inspectLook, inspectWindow } from "../support/look.mjs";
import { button, chord, composer, dialog, turnsEnded } from "../support/panel.mjs";
import { copiesOf, gate, inputTexts, patch, run, say, waitFor } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { edit } from "../support/undoChat";
import { until } from "../support/workbench.mjs";

const names = Array.from({ length: 10 }, (_, n) => `src/file${n}.txt`);
const original = (n) => `first ${n}\n.\n.\nmiddle ${n}\n.\n.\nlast ${n}\n`;

let editor, page, chat, model;
const onDisk = (name) => readFileSync(path.join(editor.sandbox.workspace, name), "utf8");
const git = (...args) => askGit(editor.sandbox.workspace, ...args);
const list = () => chat.getByRole("region", { name: "Changed files" });
const card = () => chat.getByRole("region", { name: "Commit" });
const reviewed = (done, all) => button(list(), `${done} of ${all} reviewed`).waitFor();
const activeTab = (text) => page.locator(".tab.active", { hasText: text }).waitFor();
const status = (text) => page.locator(".statusbar-item", { hasText: text }).waitFor();
const titleButton = (name) => page.locator(".editor-actions").getByRole("button", { name });
const peek = () => page.locator(".peekview-widget");
const shout = (n, ...words) =>
  words.flatMap((word) => ["@@", `-${word} ${n}`, `+${word.toUpperCase()} ${n}`]);
const change = (n, ...words) => [`*** Update File: ${names[n]}`, ...shout(n, ...words)];

async function turn(...replies) {
  const count = await chat.locator(".row-turn").count();
  model.script(...replies, say("Done."));
  await editor.send("Go on.");
  await turnsEnded(chat, count + 1);
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { ...Object.fromEntries(names.map((name, n) => [name, original(n)])), "notes.md": "Notes\n" },
    settings: { "editor.quickSuggestions": { other: "off" } },
    prepare: ({ sandbox }) => initRepository(sandbox.workspace, "chore: begin"),
  });
  ({ page, model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("a turn of ten files is reviewed, commented on and committed by keyboard alone", async () => {
  const { keyboard } = page;
  editor.sandbox.write({ "notes.md": "Staged by me\n", [names[9]]: original(9).replace("last", "my last") });
  git("add", "notes.md");
  const changes = names.flatMap((_, n) =>
    n === 2 ? change(n, "first", "middle", "last") : change(n, "middle"),
  );
  model.script(patch(...changes), say("Done."), say("Noted."), say("feat: shout the middles"));
  await keyboard.type("Shout.\n");
  await reviewed(0, 10);
  await turnsEnded(chat, 1);

  async function comment(text, chips) {
    await chord(page, "m");
    await page.locator(".review-widget .monaco-editor.focused").waitFor();
    await keyboard.type(text);
    await keyboard.press("Control+Enter");
    await expect.poll(() => chat.locator(".composer .chip:not(.from-editor)").count()).toBe(chips);
    await page.locator(".editor.modified > .monaco-editor.focused").waitFor();
  }
  await chord(page, "r");
  await activeTab("file0.txt");
  await status("Change 1 of 1 here, 10 files to review");
  await comment("Why so loud?", 1);
  for (const key of ["k", "k", "k", "u"]) await chord(page, key);
  await status("Change 1 of 1 here, 8 files to review");
  await activeTab("file2.txt");
  for (const key of ["Control+Home", "Shift+ArrowDown", "Shift+End"]) await keyboard.press(key);
  await comment("Explain these two", 2);
  await inspectWindow(editor, "review-diff");
  // The cursor is back on a kept line, from where the first key only goes to the next change.
  for (let left = 9; left > 0; left--) await chord(page, "k");
  await reviewed(10, 10);
  await expect.poll(() => page.locator(".tab").count()).toBe(0);

  await chord(page, "Shift+m");
  await turnsEnded(chat, 2);
  const sent = inputTexts(model.last, "user")
    .at(-1)
    .replace(/<\/?untrusted_.*>\n?/g, "");
  expect(sent).toMatch(/comment "src\/file0.txt:4":\n.*"Why so loud\?"\nThe lines now:\nMIDDLE 0\n/);
  expect(sent).toMatch(/comment "src\/file2.txt:1-2":\n.*"Explain these two"\nThe lines now:\nFIRST 2\n\.\n/);
  expect(sent).toContain('The user undid some of your changes in: "src/file2.txt"');

  await chord(page, "g");
  const message = card().getByLabel("Commit message");
  await expect.poll(() => message.inputValue()).toBe("feat: shout the middles");
  expect(
    ["chore: begin", "+MIDDLE 9", "+MIDDLE 2", "+my last"].map((text) => copiesOf(model.last, text)),
  ).toEqual([1, 1, 0, 0]);
  await keyboard.press("Control+End");
  await keyboard.type(" out");
  await keyboard.press("Control+Enter");
  await chat.getByText(/^Committed \w{7}: feat: shout the middles out$/).waitFor();

  const committed = names.map((name, n) => [
    name,
    n === 2
      ? original(n).replace(/first|last/g, (word) => word.toUpperCase())
      : original(n).replace("middle", "MIDDLE"),
  ]);
  expect(filesIn(editor.sandbox.workspace)).toEqual({
    ...Object.fromEntries(committed),
    "notes.md": "Notes\n",
  });
  expect(git("log", "--format=%an: %s")).toBe("Tester: feat: shout the middles out\nTester: chore: begin");
  expect(git("status", "--porcelain")).toBe("M  notes.md\n M src/file9.txt");
  expect([await list().count(), await composer(chat).evaluate((input) => input.matches(":focus"))]).toEqual([
    0,
    true,
  ]);
});

test("the list grows during a turn, and each row keeps, undoes and redoes its file", async () => {
  const rest = gate();
  model.script(
    patch(...change(0, "first")),
    [
      waitFor(rest),
      patch(
        ...change(1, "first"),
        ...change(2, "first", "last"),
        "*** Add File: docs/a-page-with-quite-a-long-name.md",
        "+new",
      ),
    ],
    say("Done."),
  );
  await editor.send("Go on.");
  await reviewed(0, 1);
  rest.open();
  await turnsEnded(chat, 1);
  await editor.doubleClick(button(list(), "Keep src/file0.txt"));
  await button(list(), "Undo src/file1.txt").click();
  await reviewed(2, 4);
  expect([onDisk(names[0]), onDisk(names[1])]).toEqual([original(0).replace("first", "FIRST"), original(1)]);
  await list()
    .getByRole("button", { name: /^Modified file2/ })
    .click();
  await titleButton(/^Keep Change/).click();
  await list().getByText("partly", { exact: true }).waitFor();
  await inspectLook(editor, chat, "review-list", { allThemes: true });

  await button(list(), "Redo src/file1.txt").click();
  await button(list(), "Undo src/file0.txt").click();
  await expect
    .poll(() => [onDisk(names[0]), onDisk(names[1])])
    .toEqual([original(0), original(1).replace("first", "FIRST")]);
  await button(list(), "Keep All").click();
  await reviewed(4, 4);
  await button(list(), "Review").click();
  await page
    .locator('.multiDiffEditor .modified .monaco-editor[data-uri^="vscode-remote"]')
    .first()
    .waitFor();
});

test("a diff has the file itself on its right, shows none of the user's typing, and opens the real file", async () => {
  await turn(patch(...change(0, "first", "last")));
  await editor.command("Codex Threads: Review Thread's Changes");
  await status("Change 1 of 2");
  await titleButton(/^Next Change \(Ctrl\+'/).click();
  await status("Change 2 of 2");
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "End"]) await page.keyboard.press(key);
  await page.keyboard.type(" mine");
  await page.keyboard.press("Control+s");
  await expect.poll(() => onDisk(names[0])).toContain("middle 0 mine");
  const tinted = () => page.locator(".monaco-diff-editor .modified .line-insert").count();
  await expect.poll(tinted).toBe(2);
  await Promise.all([page.waitForEvent("load"), editor.command("Developer: Reload Window")]);
  await activeTab("file0.txt (src, unreviewed)");
  await expect.poll(tinted).toBe(2);
  await page.locator(".statusbar-item .codicon-git-branch-changes").waitFor();

  await titleButton(/^Previous Change \(Ctrl\+'/).click();
  await status("Change 1 of 2");
  await titleButton(/^Undo Change/).click();
  await expect
    .poll(() => onDisk(names[0]))
    .toBe(original(0).replace("last", "LAST").replace("middle 0", "middle 0 mine"));
  await titleButton(/^Open File/).click();
  await page
    .locator('.editor-instance > .monaco-editor[data-uri^="vscode-remote"][data-uri$="file0.txt"]')
    .waitFor();
});

test("the ordinary editor shows old lines in place, and one key gets through edited, binary, deleted and moved files", async () => {
  await turn(
    patch(...change(0, "first", "middle", "last"), ...change(4, "last")),
    run(`printf '\\0\\1' > ${names[1]}; rm ${names[2]}; mv ${names[3]} src/file3b.txt`),
  );
  await editor.command("View: Show Explorer");
  const marked = page.locator('.explorer-folders-view [aria-label*="Unreviewed changes by Codex"]');
  await editor.openFile("file0.txt");
  await expect.poll(() => marked.count()).toBe(4);

  await page.keyboard.press("Control+Home");
  await chord(page, "ArrowDown");
  await peek().getByText("2 of 3 changes").waitFor();
  await peek().locator(".line-delete").first().waitFor();
  await inspectWindow(editor, "review-peek");
  await peek()
    .getByLabel(/^Undo Change/)
    .click();
  await peek().getByText("2 of 2 changes").waitFor();
  await chord(page, "k");
  for (const title of [
    "file1.txt (src, unreviewed)",
    "file2.txt (src, deleted)",
    "moved from src/file3.txt",
  ]) {
    await activeTab(title);
    await chord(page, "k");
  }
  await page.locator('.editor-instance > .monaco-editor[data-uri$="file4.txt"]').waitFor();
  await chord(page, "k");
  await activeTab("file0.txt");
  await chord(page, "k");
  await status("All of these changes are reviewed");
  await expect.poll(() => marked.count()).toBe(0);
  expect([onDisk(names[0]), existsSync(path.join(editor.sandbox.workspace, names[2]))]).toEqual([
    original(0).replace("first", "FIRST").replace("last", "LAST"),
    false,
  ]);
});

test("over a slow link, keys that come in a burst each act on the next change", async () => {
  await turn(patch(...[0, 1, 2].flatMap((n) => change(n, "first", "last"))));
  await editor.openFile("file0.txt");
  await page.keyboard.press("Control+Home");
  await status("Change 1 of 2");
  editor.link.delayMs = 150;
  try {
    for (const key of "ukkuuk") await chord(page, key);
    await reviewed(3, 3);
  } finally {
    editor.link.delayMs = 0;
  }
  const kept = (n, word) => original(n).replace(word, word.toUpperCase());
  expect(names.slice(0, 3).map(onDisk)).toEqual([kept(0, "last"), kept(1, "first"), kept(2, "last")]);
});

test("/commit asks about lines that cannot be parted, and shows a failed hook's output", async () => {
  await turn(patch(...change(0, "first"), ...edit("notes.md", "Notes", "Codex's notes")));
  editor.sandbox.write({ "notes.md": "Codex's notes, and mine\n" });
  writeHook(
    editor.sandbox.workspace,
    "pre-commit",
    "printf '\\033[31merror\\033[0m <b>no shouting</b>\\n'; exit 1",
  );
  model.script(say("chore: shout"));
  await editor.send("/commit");
  await card().getByText("Codex's lines have been edited since.").waitFor();
  await card().getByRole("radio", { name: "Leave it out" }).check();
  await expect.poll(() => card().getByLabel("Commit message").inputValue()).toBe("chore: shout");
  await button(card(), "Commit").click();
  await card().getByText("<b>no shouting</b>").waitFor();
  await inspectLook(editor, chat, "commit", { allThemes: true });
  expect([git("rev-list", "--count", "HEAD"), git("diff", "--cached")]).toEqual(["1", ""]);

  writeHook(editor.sandbox.workspace, "pre-commit", "true");
  await editor.doubleClick(button(card(), "Commit"));
  await reviewed(0, 1);
  expect(git("show", "--name-only", "--format=%s")).toBe("chore: shout\n\nsrc/file0.txt");
  git("commit", "--all", "--message", "The rest");
  await list().waitFor({ state: "detached" });
});

test("Undo takes no change that is scrolled away, and goes by the side of the diff that has the cursor", async () => {
  const long = (first, last) => `${first}\n${".\n".repeat(200)}${last}\n`;
  editor.sandbox.write({ "long.txt": long("top", "bottom") });
  await turn(patch("*** Update File: long.txt", "@@", "-top", "+TOP", "@@", "-bottom", "+BOTTOM"));
  await button(list(), "Review").click();
  await status("Change 1 of 2");
  await page.locator(".editor.modified .view-line", { hasText: "TOP" }).hover();
  const bottom = page.locator(".editor.modified .view-line", { hasText: "BOTTOM" });
  await until("the end of the file", async () => (await page.mouse.wheel(0, 400), bottom.isVisible()));
  for (let more = 0; more < 4; more++) await page.mouse.wheel(0, 400);
  await titleButton(/^Undo Change/).click();
  await status("Change 2 of 2");
  expect(onDisk("long.txt")).toBe(long("TOP", "BOTTOM"));

  await page.locator(".editor.original .view-line", { hasText: "bottom" }).click();
  await chord(page, "ArrowUp");
  await status("Change 1 of 2");
  await page.keyboard.press("Alt+u");
  await expect.poll(() => onDisk("long.txt")).toBe(long("top", "BOTTOM"));
});

test("keys that are still waiting are dropped when the user goes to the chat, or is asked a question", async () => {
  await turn(patch(...names.flatMap((_, n) => change(n, "first")), "*** Add File: a.txt", "+new"));
  await button(list(), "Review").click();
  await status("11 files to review");
  await editor.link.hold(async () => {
    for (const key of "ukk") await chord(page, key);
  });
  await dialog(editor).getByRole("button", { name: "Cancel" }).click();
  await chord(page, "k");
  await status("10 files to review");

  await editor.link.hold(async () => {
    for (const key of "kkkkkkkc") await chord(page, key);
  });
  await expect
    .poll(() => composer(chat).evaluate((input) => input.matches(":focus") && document.hasFocus()))
    .toBe(true);
  await page.keyboard.type("now add tests please", { delay: 60 });
  expect([await composer(chat).inputValue(), await page.locator(".tab.dirty").count()]).toEqual([
    "now add tests please",
    0,
  ]);
  await reviewed(2, 11);
});
