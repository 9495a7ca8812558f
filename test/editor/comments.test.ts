import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook, inspectWindow } from "../support/look.mjs";
import { button, chord, composer, transcript, turnsEnded } from "../support/panel.mjs";
import {
  copiesOf,
  gate,
  inputTexts,
  patch,
  runEscalated,
  say,
  verdict,
  waitFor,
} from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { edit } from "../support/undoChat";

const source = "function sum(a, b) {\n  const total = a - b;\n  return total;\n}\n";

let editor, page, chat, model;
const onDisk = () => readFileSync(path.join(editor.sandbox.workspace, "src/sum.js"), "utf8");
const widget = (hasText) => page.locator(".review-widget:visible", { hasText });
const lens = (hasText) => page.locator(".codelens-decoration a:visible", { hasText });
const chips = () =>
  chat
    .locator(".composer .chip:not(.from-editor)")
    .evaluateAll((all) => all.map(({ title }) => title.replace("\n", " ")));
const lastMessage = () => inputTexts(model.last, "user").at(-1);
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

async function write(text) {
  await page.locator(".review-widget .monaco-editor.focused").waitFor();
  await page.keyboard.press("Control+a");
  await page.keyboard.type(text);
  await page.keyboard.press("Control+Enter");
  await widget(text).locator(".comment-body:visible").waitFor();
  await page.locator(".monaco-editor.focused:not(.review-widget *)").first().waitFor();
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { "src/sum.js": source, "AGENTS.md": "RULE_OF_THE_HOUSE" },
    settings: {
      "editor.quickSuggestions": { other: "off" },
      "git.enabled": false,
      "codexThreads.saveBeforeTurn": "always",
    },
  });
  ({ page, model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("comments are written from the gutter, follow edits, are changed and dropped, and survive a reload", async () => {
  await editor.openFile("sum.js");
  const glyph = page.locator(".comment-range-glyph.line-hover");
  await page.locator(".comment-range-glyph").first().waitFor({ state: "attached" });
  await page.locator(".view-line", { hasText: "total = a" }).hover();
  await glyph.click();
  await write("Wrong *sign*");
  await press("Control+End");
  await editor.command("Codex Threads: Comment for Codex");
  await write("Dropped");
  await expect.poll(chips).toEqual(["src/sum.js:2 Wrong *sign*", "src/sum.js:5 Dropped"]);
  await widget("Dropped").getByRole("button", { name: "Drop Comment" }).click();

  await editor.openFile("sum.js");
  await press("Control+Home", "Enter", "Control+s");
  await expect.poll(chips).toEqual(["src/sum.js:3 Wrong *sign*"]);
  await press("ArrowDown");
  await chord(page, "m");
  await write("Add them");
  await expect.poll(chips).toEqual(["src/sum.js:3 Add them"]);
  await inspectWindow(editor, "comment");
  await press("End");
  await page.keyboard.type(" // a comment takes no focus", { delay: 40 });
  await page.keyboard.type("!!", { delay: 600 });
  await press("Control+s");
  await expect.poll(onDisk).toContain("a - b; // a comment takes no focus!!\n");

  await press("Control+Home");
  await chord(page, "m");
  await page.locator(".review-widget .monaco-editor.focused").waitFor();
  await page.keyboard.type("Half a tho");
  await editor.command("View: Show Explorer");
  await editor.reload();
  await editor.openFile("sum.js");
  await widget("Add them").waitFor();
  editor.sandbox.write({ "src/sum.js": `// One\n// Two\n\n${source}` });
  chat = await editor.openChat();
  await expect.poll(chips).toEqual(["src/sum.js:5 Add them"]);
  expect(await composer(chat).inputValue()).toBe("Half a tho");
  await editor.send("And test it.");
  await turnsEnded(chat, 1);
  expect(lastMessage()).toMatch(
    /^And test it\.[^]*"src\/sum.js:5":\n.*"Add them"[^]*\n {2}const total = a - b;\n/,
  );
  await transcript(chat).getByText("Add them").waitFor();
  expect(await widget("").count()).toBe(0);
});

test("a change to a comment outlasts the sending of that comment", async () => {
  await editor.openFile("sum.js");
  await press("Control+Home");
  await chord(page, "m");
  await write("First");
  await widget("First").getByRole("button", { name: "Edit Comment" }).click();
  await page.locator(".review-widget .monaco-editor.focused").waitFor();
  await page.keyboard.type(" and second");
  await button(chat, "Send").click();
  await turnsEnded(chat, 1);
  await widget("").getByRole("button", { name: "Save" }).click();
  await expect.poll(chips).toEqual(["src/sum.js:1 First and second"]);
});

test("a comment on a removed line of a turn's diff gives the model that line", async () => {
  model.script(patch(...edit("src/sum.js", "  const total = a - b;", "  const total = a + b;")));
  await editor.send("Fix it");
  await button(chat, "Review").click();
  await editor.command("View: Close Primary Side Bar");
  await page.locator(".editor.original .view-line", { hasText: "a - b" }).click();
  await chord(page, "m");
  await write("This was right");
  await chord(page, "Shift+m");
  await expect
    .poll(lastMessage)
    .toMatch(/"src\/sum.js:2":\n.*"This was right"[^]*a - b[^]*The lines now[^]*a \+ b/);
});

test("findings stand at their lines, and are fixed or dismissed there or in the chat", async () => {
  model.script(
    verdict(
      "Two things.",
      ["[P1] Pass *args and *rest on", "The sign in `a - b` is wrong.", "src/sum.js", 2, 3],
      ["[P3] No name", "Minor.", "src/sum.js", 1, 1],
      ["[P3] Third", "Tiny.", "src/sum.js", 4, 4],
    ),
  );
  await editor.send("/review the sum");
  const finding = (name) => chat.getByRole("listitem", { name });
  await finding("Pass *args").getByText("[P1] Pass *args and *rest on", { exact: true }).waitFor();
  await finding("Pass *args").getByRole("link", { name: "src/sum.js:2-3" }).click();
  await page.locator(".statusbar-item", { hasText: "(38 selected)" }).waitFor();
  await widget("Pass *args and *rest on").waitFor();
  await inspectLook(editor, chat, "findings");
  await inspectWindow(editor, "findings-lines");

  await editor.openFile("sum.js");
  await chord(page, "m");
  await page.locator(".quick-input-title", { hasText: "Comment for Codex" }).waitFor();
  await page.keyboard.type("I disagree\n");
  await expect.poll(chips).toEqual(["src/sum.js:2-3 I disagree"]);

  await button(finding("No name"), "Dismiss").click();
  await widget("No name").waitFor({ state: "detached" });
  await widget("Third").getByRole("button", { name: "Dismiss" }).click();
  await finding("Third").getByText("Dismissed").waitFor();
  await widget("Pass *args").getByRole("button", { name: "Fix" }).click();
  await turnsEnded(chat, 2);
  expect(lastMessage()).toContain("src/sum.js:2-3: [P1] Pass *args and *rest on\nThe sign");
});

test("a plan is copied, edited and commented on as a document, and implemented in a fresh thread", async () => {
  model.script(say("<proposed_plan>\n# Shed\n\nSand it\n</proposed_plan>"));
  await editor.send("/plan THE_FIRST_THREAD");
  await button(chat, "In a fresh thread").waitFor();
  await inspectLook(editor, chat, "plan");
  await button(chat, "Copy the plan").click();
  await composer(chat).click();
  await press("Control+v");
  await expect.poll(() => composer(chat).inputValue()).toBe("# Shed\n\nSand it");

  await button(chat, "Open the plan to edit or comment").click();
  await page.locator('.monaco-editor.focused[data-uri$="Plan.md"]').waitFor();
  await press("Control+End");
  await page.keyboard.type("Paint it red");
  await chord(page, "m");
  await write("Two coats");
  await editor.doubleClick(
    page.locator(".editor-actions").getByRole("button", { name: "Implement Plan in a Fresh Thread" }),
  );
  await chat.getByRole("heading", { name: "Implement this plan: Shed" }).waitFor();
  await turnsEnded(chat, 1);
  expect(lastMessage()).toMatch(/Sand it\nPaint it red[^]*"Two coats"/);
  expect([model.requests.length, copiesOf(model.last, "THE_FIRST_THREAD")]).toEqual([2, 0]);
});

async function editWith(instruction) {
  await page.getByPlaceholder("What should change?").fill(instruction);
  await press("Enter");
}

test("an edit in place runs beside a turn, ends in marks, stays out of History and goes on in the chat", async () => {
  const [turnGoesOn, editGoesOn] = [gate(), gate()];
  model.script(
    [waitFor(turnGoesOn), say("Long done.")],
    [waitFor(editGoesOn), patch(...edit("src/sum.js", "  const total = a - b;", "  const total = a + b;"))],
    say("Added."),
  );
  await editor.send("A long turn");
  await expect.poll(() => model.requests.length).toBe(1);
  await editor.openFile("sum.js");
  await press("Control+Home", "ArrowDown", "Shift+End");
  await chord(page, "e");
  await editWith("Add them instead");
  await lens("Codex is editing").waitFor();
  await inspectWindow(editor, "edit-running");
  await expect.poll(lastMessage).toMatch(/^Add them instead\n[^]*selection "src\/sum.js:2"[^]*a - b/);
  expect(["RULE_OF_THE_HOUSE", "A long turn"].map((text) => copiesOf(model.last, text))).toEqual([1, 0]);
  editGoesOn.open();
  await lens("Continue in Chat").waitFor();
  await lens("Keep").waitFor();
  await inspectWindow(editor, "edit-done");
  expect(onDisk()).toContain("a + b");
  turnGoesOn.open();
  await turnsEnded(chat, 1);

  await button(chat, "History").click();
  const threads = chat.getByRole("list", { name: "Threads" });
  await threads.getByText("A long turn").waitFor();
  expect([
    await threads.getByText("Add them instead").count(),
    await editor.notification("").count(),
  ]).toEqual([0, 0]);
  await lens("Continue in Chat").click();
  await button(chat, "0 of 1 reviewed").waitFor();
  await editor.send("Why?");
  await turnsEnded(chat, 2);
  expect(copiesOf(model.last, "Added.")).toBe(1);
});

test("an edit from the lightbulb is cancelled at its lines, and one that asks or changes nothing says so", async () => {
  model.script(waitFor(gate()));
  await editor.openFile("sum.js");
  await press("Control+Home", "Control+.");
  await page.locator(".action-widget .monaco-list-row", { hasText: "Edit with Codex…" }).waitFor();
  await page.mouse.move(700, 500);
  await page
    .locator(".action-widget .monaco-list-row", { hasText: "Edit with Codex…" })
    .click({ force: true });
  await editWith("Rename it");
  await expect.poll(lastMessage).toMatch(/at my cursor, on line 1\.[^]*return total/);
  await lens("Cancel").click();
  await lens(/Codex|Stopping/).waitFor({ state: "detached" });

  model.script(runEscalated("true"), say("Which name?"));
  await editor.openFile("sum.js");
  await chord(page, "e");
  await editWith("Rename it");
  await editor.notification("Codex is waiting for you").waitFor();
  await lens("Codex is waiting for you").waitFor();
  await editor.command("Codex Threads: Approve Request");
  await button(chat, "Approve").click();
  await transcript(chat).getByText("Which name?").waitFor();

  model.script(say("Nothing to rename."));
  await editor.openFile("sum.js");
  await chord(page, "e");
  await editWith("Rename it");
  await editor.notification("Codex changed nothing. Nothing to rename.").waitFor();
  expect(onDisk()).toBe(source);
});
