import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openEditor } from "../support/editor.mjs";
import { allText, expectCopies, skill } from "../support/modelView";
import { button, transcript } from "../support/panel.mjs";
import { writeFiles } from "../support/sandbox.mjs";
import { callTool, inputTexts, say } from "../support/scriptedModel.mjs";

const brokenSkill = ".agents/skills/marked/SKILL.md";
let editor;
let turns = 0;

beforeAll(async () => {
  editor = await openEditor({
    files: {
      "SOUL.md": "SOUL_ON_DISK",
      ".env": "SECRET",
      ".vscode/settings.json": JSON.stringify({
        "codexThreads.contextFiles": ["SOUL.md", ".env", "~/private.md"],
        "codexThreads.exclude": [],
      }),
      "tsconfig.json": "{}",
      "retry.ts": "export function retryTwice(): number {\n  return 2;\n}\n",
      "main.ts": 'import { retryTwice } from "./retry";\nexport const text: string = retryTwice();\n',
      [brokenSkill]: `\ufeff${skill("marked")}`,
    },
    settings: {
      "codexThreads.contextFiles": ["~/persona.md"],
      "codexThreads.saveBeforeTurn": "never",
      "typescript.tsserver.useSyntaxServer": "never",
    },
    prepare: ({ sandbox }) =>
      writeFiles(sandbox.home, { "persona.md": "EVERYWHERE", "private.md": "SECRET" }),
  });
  await editor.openChat();
});
afterAll(() => editor?.close());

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
const fileText = (name) => readFileSync(path.join(editor.sandbox.workspace, name), "utf8");

test("the user's settings reach the home folder, and the workspace's do not", async () => {
  expectCopies(await turn(), { SOUL_ON_DISK: 1, EVERYWHERE: 1, SECRET: 0 });
});

test("an unsaved buffer reaches the model, marked as unsaved", async () => {
  await editor.openFile("SOUL.md");
  await editor.page.keyboard.press("Control+A");
  await editor.page.keyboard.insertText("SOUL_IN_EDITOR");
  await editor.page.locator(".tab.active.dirty").waitFor();
  const request = await turn();
  expectCopies(request, { SOUL_IN_EDITOR: 1 });
  expect(allText(request)).toMatch(/are unsaved.*\n"SOUL.md"/);
  expect(fileText("SOUL.md")).toBe("SOUL_ON_DISK");
});

test("the editor tools answer from the language server and the selection", async () => {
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

test("a skill with a BOM shows in Problems, and its quick fix makes it load", async () => {
  await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
  const problem = editor.page.locator(".markers-panel .monaco-list-row", { hasText: "byte order mark" });
  await problem.dblclick();
  await editor.page.locator(".tab.active", { hasText: "SKILL.md" }).waitFor();
  await editor.command("Quick Fix...");
  await editor.page.locator(".action-widget").getByText("Save as UTF-8 without a BOM").waitFor();
  await editor.page.keyboard.press("Enter");
  await problem.waitFor({ state: "hidden" });
  expect(fileText(brokenSkill)).toBe(skill("marked"));

  // The open editor must not put the BOM back.
  await editor.openFile(brokenSkill);
  await editor.page.keyboard.press("Control+End");
  await editor.page.keyboard.insertText("More.");
  await editor.command("File: Save");
  await expect.poll(() => fileText(brokenSkill)).toBe(`${skill("marked")}More.`);
  expectCopies(await turn(), { BODY_marked: 1 });
});

test("New Skill scaffolds one that reaches the model", async () => {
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
