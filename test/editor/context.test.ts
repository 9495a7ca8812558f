import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { allText, expectCopies, news, skill } from "../support/modelView";
import { button, transcript } from "../support/panel.mjs";
import { writeFiles } from "../support/sandbox.mjs";
import { callTool, inputTexts, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { utf16le } from "../support/textCodec";
import { until } from "../support/workbench.mjs";

let editor;
let skillFile;
let turns = 0;
let configurations = 0;

beforeAll(async () => {
  editor = await openSharedEditor({
    files: {
      "SOUL.md": "SOUL_ON_DISK",
      ".env": "SECRET",
      ".vscode/settings.json": JSON.stringify({
        "codexThreads.contextFiles": ["SOUL.md", "MEMORY.md", ".env", "~/private.md"],
        "codexThreads.exclude": [],
      }),
      "tsconfig.json": "{}",
      "retry.ts": "export function retryTwice(): number {\n  return 2;\n}\n",
      "main.ts": 'import { retryTwice } from "./retry";\nexport const text: string = retryTwice();\n',
    },
    settings: {
      "codexThreads.contextFiles": ["~/persona.md"],
      "codexThreads.saveBeforeTurn": "never",
      "typescript.tsserver.useSyntaxServer": "never",
    },
    prepare: ({ sandbox }) =>
      writeFiles(sandbox.home, { "persona.md": "EVERYWHERE", "private.md": "SECRET" }),
  });
  await editor.reset();
});
beforeEach(async () => {
  await editor.command("Codex Threads: New Thread");
  await expect.poll(async () => (await editor.chat()).getByText(/^Reply \d+/).count()).toBe(0);
});
afterEach(async () => {
  const tabs = editor.page.locator(".tab");
  while ((await tabs.count()) > 0) await editor.command("View: Revert and Close Editor");
  for (const name of [".agents", ".cursor", "AGENTS.md", "MEMORY.md"]) {
    rmSync(at(name), { recursive: true, force: true });
  }
  await useSettings({});
});

/** Replaces the encoding settings. The window's title changes with them, and so shows when they apply. */
async function useSettings(settings) {
  const title = `Settings ${++configurations}.`;
  const unset = {
    "files.encoding": undefined,
    "files.autoGuessEncoding": undefined,
    "[markdown]": undefined,
  };
  editor.configure({ ...unset, ...settings, "window.title": title });
  await expect.poll(() => editor.page.title()).toContain(title);
}

async function turn(...replies) {
  const reply = `Reply ${++turns}.`;
  editor.model.script(...replies, say(reply));
  await editor.send("Go on.");
  const chat = await editor.chat();
  await transcript(chat).getByText(reply).waitFor();
  await button(chat, "Stop").waitFor({ state: "hidden" });
  return editor.model.last;
}

const ask = async (tool, args = {}) => inputTexts(await turn(callTool(tool, args))).at(-1);
const at = (name) => path.join(editor.sandbox.workspace, name);
const fileText = (name) => readFileSync(at(name), "utf8");

async function editSoul() {
  await editor.openFile("SOUL.md");
  await editor.page.keyboard.press("Control+A");
  await editor.page.keyboard.insertText("SOUL_IN_EDITOR");
  await editor.page.locator(".tab.active.dirty").waitFor();
}

const french = "Le café coûte 5 €, et l’été est déjà très près de la fenêtre.";
const windows1252 = (text) => Buffer.from(text.replace("€", "\x80").replace("’", "\x92"), "latin1");

test("the user's settings reach the home folder, and the workspace's do not", async () => {
  expectCopies(await turn(), { SOUL_ON_DISK: 1, EVERYWHERE: 1, SECRET: 0 });
});

test("an unsaved buffer reaches the model, marked as unsaved", async () => {
  await editSoul();
  const request = await turn();
  expectCopies(request, { SOUL_IN_EDITOR: 1 });
  expect(allText(request)).toMatch(/are unsaved.*\n"SOUL.md"/);
  expect(fileText("SOUL.md")).toBe("SOUL_ON_DISK");
});

test("an open inspector says why a rule waits, and follows unsaved typing and a tool call", async () => {
  editor.sandbox.write({ ".cursor/rules/py.mdc": "---\nglobs: **/*.py\n---\nPYTHON_RULE", "a.py": "" });
  await turn();
  const chat = await editor.chat();
  await editor.command("Codex Threads: Inspect Context");
  const inspector = chat.locator(".inspector");
  const row = (label) => inspector.locator("li", { hasText: label });
  await row("py.mdc").getByRole("button", { name: "Add", exact: true }).click();
  await row("py.mdc").getByText("waits").waitFor();
  await row("SOUL.md").getByText("current").click();
  await editSoul();
  await row("SOUL.md")
    .getByText(/SOUL_IN_EDITOR/)
    .waitFor();
  // The length is the same, and so are the composer's figures.
  await editor.page.keyboard.press("Backspace");
  await editor.page.keyboard.insertText("X");
  await row("SOUL.md")
    .getByText(/SOUL_IN_EDITOX/)
    .waitFor();
  await inspectLook(editor, chat, "inspector-rules");
  await inspector.press("Escape");

  expectCopies(await turn(run("cat a.py")), { PYTHON_RULE: 1 });
  await transcript(chat).getByText("Synced .cursor/rules/py.mdc (new)").waitFor();
  await inspectLook(editor, chat, "synced-in-turn");
});

test("the editor tools answer from the language server and the selection", async () => {
  await editSoul();
  await editor.openFile("main.ts");
  await editor.page.locator(".monaco-editor .squiggly-error").first().waitFor({ timeout: 120_000 });
  await editor.page.locator(".view-line", { hasText: "import" }).click();
  for (const key of ["Home", "Shift+End"]) await editor.page.keyboard.press(key);
  await editor.page.getByText(/\(\d+ selected\)/).waitFor();
  expect(await ask("editor_state")).toMatch(
    /main.ts \(active\)[^]*import \{ retryTwice \}[^]*SOUL.md \(unsaved\)/,
  );
  expect(await ask("editor_diagnostics", { path: "main.ts" })).toContain(
    "main.ts:2 error: Type 'number' is not assignable",
  );
  const call = { path: "main.ts", line: 2, symbol: "retryTwice" };
  expect(await ask("editor_locate", { ...call, find: "definition" })).toContain("retry.ts:1");
  expect(await ask("editor_locate", { ...call, find: "references" })).toContain("main.ts:2");
  expect(await ask("editor_locate", { ...call, find: "definition", path: "gone.ts" })).toContain(
    "gone.ts is missing",
  );
  expect(await ask("editor_symbols", { query: "retryTw" })).toContain("retry.ts:1 function retryTwice");
});

test("UTF-16 with a BOM reaches the model as text, and a binary file is left out", async () => {
  editor.sandbox.write({ "AGENTS.md": utf16le(french), "MEMORY.md": Buffer.from([0x89, 0x50, 0, 0, 1]) });
  expectCopies(await turn(), { [french]: 1, "\ufffd": 0, "\0": 0 });
  await transcript(await editor.chat())
    .getByText("Left out MEMORY.md: it is binary")
    .waitFor();
});

test.for([
  ["files.encoding", { "files.encoding": "windows1252" }],
  ["files.encoding for Markdown", { "[markdown]": { "files.encoding": "windows1252" } }],
  ["files.autoGuessEncoding", { "files.autoGuessEncoding": true }],
])("Windows-1252 goes with a warning, and reads right in the turn after %s is set", async ([, settings]) => {
  editor.sandbox.write({ "AGENTS.md": windows1252(french) });
  expectCopies(await turn(), { [french.replace(/[^ -~]/g, "\ufffd")]: 1 });
  const chat = await editor.chat();
  const warning = /Some characters of AGENTS.md .*files.encoding.*files.autoGuessEncoding/;
  await transcript(chat).getByText(warning).waitFor();
  await editor.screenshot("garbled-transcript");
  await editor.command("Codex Threads: Inspect Context");
  await chat.locator(".inspector").getByText(warning).waitFor();
  await editor.screenshot("garbled-inspector");
  await chat.locator(".inspector").press("Escape");

  await useSettings(settings);
  expectCopies(news(await turn()), { [french]: 1, "\ufffd": 0 });
  expect(await transcript(chat).getByText(warning).count()).toBe(1);
  expect(readFileSync(at("AGENTS.md"))).toEqual(windows1252(french));
});

test("a shared note is added in the encoding of files.encoding", async () => {
  await useSettings({ "files.encoding": "windows1252" });
  editor.sandbox.write({ "MEMORY.md": windows1252(french) });
  await editor.send("/remember Un thé.");
  await editor.notification("will remember").getByRole("button", { name: "Share in MEMORY.md" }).click();
  await expect.poll(() => readFileSync(at("MEMORY.md"))).toEqual(windows1252(`${french}\n- Un thé.\n`));
  expectCopies(await turn(), { "- Un thé.": 1 });
});

const frenchSkill = skill("marked", french);
const problem = (text) => editor.page.locator(".markers-panel .monaco-list-row", { hasText: text });

/** Writes the skill, and opens it from its entry in Problems. */
async function openBrokenSkill(bytes, cause) {
  // A new path each time, because VS Code remembers the encoding in which it last opened a file.
  skillFile = `.agents/skills/marked${turns}/SKILL.md`;
  editor.sandbox.write({ [skillFile]: bytes });
  await turn();
  await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
  await problem(cause).dblclick();
  await editor.page.locator('.monaco-editor.focused[data-uri$="SKILL.md"]').waitFor();
}

/** The menu closes when another extension's actions arrive, as Markdown's do with the first such file. */
const quickFixMenu = (expected) =>
  until("the quick fixes", async () => {
    await editor.command("Quick Fix...");
    await editor.page.locator(".action-widget").getByText(expected).waitFor({ timeout: 5000 });
    return true;
  });

async function quickFix() {
  await quickFixMenu("Save as UTF-8 without a BOM");
  await editor.page.keyboard.press("Enter");
}

test.for([
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${frenchSkill}`), "byte order mark", {}],
  ["UTF-16", utf16le(frenchSkill), "not saved as UTF-8", {}],
  [
    "the encoding that is set",
    windows1252(frenchSkill),
    "not saved as UTF-8",
    { "files.encoding": "windows1252" },
  ],
])("a skill in %s shows in Problems, and its quick fix makes it load", async ([, bytes, cause, settings]) => {
  await useSettings(settings);
  await openBrokenSkill(bytes, cause);
  await quickFix();
  await problem(cause).waitFor({ state: "hidden" });
  expect(fileText(skillFile)).toBe(frenchSkill);

  // The open editor must not put the old encoding back.
  await editor.page.locator(".statusbar-item").getByText("UTF-8", { exact: true }).waitFor();
  await editor.openFile(skillFile);
  await editor.page.keyboard.press("Control+End");
  await editor.page.keyboard.insertText("More.");
  await editor.command("File: Save");
  await expect.poll(() => fileText(skillFile)).toBe(`${frenchSkill}More.`);
  expectCopies(await turn(), { [french]: 1 });
});

test.for([
  ["garbled", {}],
  ["only guessed", { "files.autoGuessEncoding": true }],
])("a skill whose text is %s gets the next step, and no quick fix", async ([, settings]) => {
  await useSettings(settings);
  await openBrokenSkill(windows1252(frenchSkill), "Reopen with Encoding");
  await quickFixMenu("Fix with Codex");
  expect(await editor.page.locator(".action-widget").getByText("UTF-8").count()).toBe(0);
  await editor.page.keyboard.press("Escape");
  expect(readFileSync(at(skillFile))).toEqual(windows1252(frenchSkill));
});

test("the quick fix neither saves nor drops unsaved edits", async () => {
  await openBrokenSkill(utf16le(frenchSkill), "not saved as UTF-8");
  await editor.page.keyboard.insertText("-");
  await editor.page.locator(".tab.active.dirty").waitFor();
  await quickFix();
  await editor.notification("was not changed: it has unsaved edits").waitFor();
  expect(readFileSync(at(skillFile))).toEqual(utf16le(frenchSkill));
  await editor.page.locator(".tab.active.dirty").waitFor();
});

test("New Skill scaffolds one that reaches the model", async () => {
  await turn();
  await editor.command("Codex Threads: New Skill…");
  for (const [prompt, answer] of [
    ["Name the skill", "ship-it"],
    ["Say what it does", "Ships a release."],
  ]) {
    await editor.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await editor.page.locator(".quick-input-box input").fill(answer);
    await editor.page.keyboard.press("Enter");
  }
  await editor.page.locator(".view-line", { hasText: "ship-it" }).first().waitFor();
  expectCopies(await turn(), { "<name>ship-it</name>": 1 });
});
