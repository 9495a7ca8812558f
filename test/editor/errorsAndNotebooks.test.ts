import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { codeCell, ipynb, markdownCell, plot, printed, raised } from "../support/notebooks";
import { button, composer, turnsEnded } from "../support/panel.mjs";
import { callTool, copiesOf, inputTexts, patch, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

const typed = `export const old: number = "old";
export const count = 1;
export const twice: number = count * 2;
`;
const notebook = ipynb(
  [markdownCell("# Sales"), codeCell(["const total = 1;\n", "total;"], printed("1\n"), plot(), raised)],
  "javascript",
);

let editor, page, chat;
const onDisk = (name) => readFileSync(path.join(editor.sandbox.workspace, name), "utf8");
const notes = () => chat.locator(".turn-errors .errors").allInnerTexts();
const edit = (name, from, ...to) => [
  `*** Update File: ${name}`,
  "@@",
  `-${from}`,
  ...to.map((line) => `+${line}`),
];
const squiggles = () => page.locator(".squiggly-error").count();

async function turn(...replies) {
  const ended = await chat.locator(".row-turn").count();
  editor.model.script(...replies, say("Done."));
  await editor.send("Go on.");
  await turnsEnded(chat, ended + 1);
}

async function answerTo(tool, args = {}) {
  await turn(callTool(tool, args));
  return inputTexts(editor.model.last).at(-1);
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: {
      "open.ts": typed,
      "closed.ts": typed,
      "secret.ts": typed,
      "data.json": '{\n  "a": 1,\n  "b": 2\n}\n',
      "sales.ipynb": notebook,
    },
    settings: {
      "typescript.tsserver.useSyntaxServer": "never",
      "codexThreads.exclude": ["secret.ts"],
      "codexThreads.saveBeforeTurn": "never",
      "codexThreads.contextFiles": ["sales.ipynb"],
      "codexThreads.editorContext": false,
    },
  });
  page = editor.page;
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("a turn's foot tells of its new errors, in closed files too, and Fix sends those once", async () => {
  await editor.openFile("open.ts");
  await turn(
    patch(
      ...edit("open.ts", "export const count = 1;", "// Moved down.", 'export const count = "1";'),
      ...edit("closed.ts", "export const count = 1;", "export const count = 1;", "missing();"),
      ...edit("secret.ts", "export const count = 1;", "export const count = SECRET;"),
    ),
  );
  await expect.poll(notes).toEqual(["2 new errors in 2 files"]);
  expect(await page.locator(".tab").count()).toBe(1);
  await inspectLook(editor, chat, "turn-errors");

  await composer(chat).fill("My draft");
  editor.model.script(patch(...edit("closed.ts", "missing();")), say("Fixed one."));
  await editor.doubleClick(button(chat, "Fix"));
  await turnsEnded(chat, 2);
  const sent = inputTexts(editor.model.last, "user").filter((text) => text.includes("Attached problems"));
  expect(sent).toHaveLength(1);
  expect(sent[0].match(/^\S+ error: .{20}/gm).sort()).toEqual([
    "closed.ts:3 error: Cannot find name 'mi",
    "open.ts:4 error: The left-hand side o",
  ]);
  expect(await composer(chat).inputValue()).toBe("My draft");
  await expect.poll(notes).toEqual(["1 new error in open.ts"]);
});

test("a late error is the turn's, one that the user types is not, and the note goes with Undo", async () => {
  await turn(patch(...edit("data.json", '  "a": 1,', '  "a": 1')));
  // JSON is checked only once it is shown.
  await editor.openFile("data.json");
  await expect.poll(notes).toEqual(["1 new error in data.json"]);

  await button(chat, "Undo turn").click();
  await expect.poll(notes).toEqual([]);
  await button(chat, "Redo turn").click();
  await expect.poll(notes).toEqual(["1 new error in data.json"]);

  await editor.openFile("data.json");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("oops");
  await expect.poll(squiggles).toBe(2);
  expect(await notes()).toEqual(["1 new error in data.json"]);

  await page.keyboard.press("Control+Home");
  for (const key of ["ArrowDown", "End", ","]) await page.keyboard.press(key);
  await expect.poll(notes).toEqual([]);
  await expect.poll(squiggles).toBe(1);
});

test("an unsaved notebook goes as its cells, is seen by the tools, and holds up an Undo", async () => {
  await turn(run("sed -i s/Sales/Costs/ sales.ipynb"));
  const written = onDisk("sales.ipynb");
  await page.getByRole("tab", { name: /^Explorer/ }).click();
  await page.getByRole("treeitem", { name: "sales.ipynb" }).dblclick();
  await page.locator(".notebook-editor .view-line", { hasText: "total;" }).click();
  await page.keyboard.press("Control+End");
  await page.keyboard.type(" const mine = ;");
  await page.keyboard.press("Shift+Home");
  await page.locator(".tab.dirty").waitFor();
  chat = await editor.openChat();

  expect(await answerTo("editor_state")).toMatch(
    /sales.ipynb#cell-2 \(active\) \(unsaved\), selection:[^]*total; const mine = ;/,
  );
  const outputs = "--- output ---\n1\n<Figure>\n[image/png left out]\nTraceback\nKeyError: 'x'\n";
  expect(copiesOf(editor.model.last, `const mine = ;\n${outputs}`)).toBe(1);
  expect(copiesOf(editor.model.last, 'the disk differs:\n"sales.ipynb"')).toBe(1);
  await expect.poll(squiggles).toBe(1);
  expect(await answerTo("editor_diagnostics")).toContain("sales.ipynb#cell-2:2 error: Expression expected.");
  const at = { find: "definition", path: "sales.ipynb#cell-2", line: 2, symbol: "total" };
  expect(await answerTo("editor_locate", at)).toContain("sales.ipynb#cell-2:1");
  expect(await answerTo("editor_symbols", { query: "total" })).toContain(
    "sales.ipynb#cell-2:1 variable total",
  );
  expect(await notes()).toEqual([]);

  await button(chat, "Undo turn").click();
  await page.locator(".quick-input-list", { hasText: "a notebook with unsaved edits" }).waitFor();
  await editor.pick("Cancel");
  expect(onDisk("sales.ipynb")).toBe(written);

  editor.configure({ "codexThreads.saveBeforeTurn": "always", "window.title": "Saving" });
  await expect.poll(() => page.title()).toContain("Saving");
  await turn();
  expect(JSON.parse(onDisk("sales.ipynb")).cells[1]).toMatchObject({
    source: ["const total = 1;\n", "total; const mine = ;"],
    outputs: [{ name: "stdout" }, plot(), { ename: "KeyError" }],
  });
});
