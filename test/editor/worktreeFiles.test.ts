import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { initRepository } from "../support/changes";
import { button, chord, composer, dialog, transcript, turnsEnded } from "../support/panel.mjs";
import { callTool, copiesOf, inputTexts, patch, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { edit } from "../support/undoChat";

const NOTES = "one\n2\n3\n4\n5\n6\nseven\n";
const SUM = "export function sum(a: number, b: number) {\n  return a + b;\n}\n";

let editor, page, chat, model, workspace;
const textIn = (top, name) => readFileSync(path.join(top, name), "utf8");
const lens = (hasText) => page.locator(".codelens-decoration a:visible", { hasText });
const position = () => page.locator(".statusbar-item", { hasText: "to review" });
const focusedIn = (top) => page.locator(`.monaco-editor.focused[data-uri*="${top}/"]`).waitFor();
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

/** Runs a first turn in a new worktree, and resolves with that worktree's path. */
async function inWorktree(...script) {
  const dir = path.join(editor.sandbox.home, ".codex-threads", "worktrees");
  const pathIn = (text) => text.match(new RegExp(`${dir}/[\\w-]+`))[0];
  await editor.command("Codex Threads: New Thread in Worktree");
  await chat
    .getByRole("heading", { name: /worktree/i })
    .or(chat.getByText(/workspace-[0-9a-f]{6}/))
    .first()
    .waitFor();
  model.script(...script);
  await editor.send("Go.");
  await turnsEnded(chat, 1);
  return pathIn(inputTexts(model.last).join("\n"));
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { "notes.txt": NOTES, "src/sum.ts": SUM, "tsconfig.json": "{}" },
    prepare: ({ sandbox }) => initRepository(sandbox.workspace),
    settings: {
      "editor.quickSuggestions": { other: "off" },
      "git.enabled": false,
      "codexThreads.saveBeforeTurn": "never",
      "typescript.tsserver.useSyntaxServer": "never",
    },
  });
  ({ page, model } = editor);
  ({ workspace } = editor.sandbox);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("a worktree's marks are reviewed apart from the folder's, and its unsaved edits are merged", async () => {
  model.script(patch(...edit("notes.txt", "4", "folder")), say("Done."));
  await editor.send("Change it.");
  await turnsEnded(chat, 1);
  const top = await inWorktree(
    patch(...edit("notes.txt", "one", "ONE"), "@@", "-seven", "+SEVEN"),
    run("echo new > new.txt"),
    say(`See [the notes](${workspace}/notes.txt:2).`),
  );

  await transcript(chat).getByText("the notes").click();
  await focusedIn(top);
  await expect.poll(() => position().innerText()).toContain("2 changes here, 2 files to review");
  await lens("Undo").first().click();
  await expect.poll(() => textIn(top, "notes.txt")).toBe("one\n2\n3\nfolder\n5\n6\nSEVEN\n");
  await editor.command("Codex Threads: Undo All Unreviewed Changes");
  await dialog(editor)
    .getByText(`${path.basename(top)}/new.txt (will be deleted)`)
    .waitFor();
  await dialog(editor).press("Escape");

  await editor.command("View: Close All Editors");
  await editor.command("Codex Threads: Undo All Unreviewed Changes");
  await expect.poll(() => textIn(workspace, "notes.txt")).toBe(NOTES);
  expect(readdirSync(top)).toContain("new.txt");

  await transcript(chat).getByText("the notes").click();
  await focusedIn(top);
  await page.keyboard.type("mine ");
  model.script(run("sed -i s/6/six/ notes.txt"), say("Done."));
  await editor.send("Again.");
  await turnsEnded(chat, 2);
  await page.locator(".view-line", { hasText: "six" }).click();
  await press("Control+s");
  await expect.poll(() => textIn(top, "notes.txt")).toBe("one\nmine 2\n3\nfolder\n5\nsix\nSEVEN\n");
});

test("the folder's selection and symbols reach a worktree's thread as its own, and so do its new errors", async () => {
  const top = await inWorktree(run("sed -i '1i missing();' src/sum.ts"), say("Done."));
  await chat.getByText("1 new error in sum.ts").waitFor();

  await editor.openFile("src/sum.ts");
  await focusedIn(workspace);
  await press("Control+Home", "ArrowDown", "Shift+End");
  await chat.locator(".chip.from-editor", { hasText: "sum.ts:2" }).waitFor();
  model.script(
    callTool("editor_locate", { find: "definition", path: "src/sum.ts", line: 2, symbol: "sum" }),
    callTool("editor_symbols", { query: "sum" }),
    callTool("editor_state", {}),
    say("Done."),
  );
  await editor.send("What is this?");
  await turnsEnded(chat, 2);
  const told = [
    "Its src/sum.ts:2 is your src/sum.ts:3.",
    "src/sum.ts:2 function sum",
    "src/sum.ts (active) (open in another",
  ];
  expect(told.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1]);
  expect(JSON.stringify(model.requests)).not.toContain(workspace);
  expect(JSON.stringify(model.last)).toContain(top);
});

test("a comment and an edit in a worktree's file go to that worktree's thread", async () => {
  const top = await inWorktree(say("See [the notes](notes.txt:2)."));
  await transcript(chat).getByText("the notes").click();
  await focusedIn(top);
  await editor.command("Codex Threads: New Thread");
  await chat.getByRole("heading", { name: /^Work with Codex/ }).waitFor();

  await page.locator(".view-line", { hasText: "seven" }).click();
  await chord(page, "e");
  model.script(patch(...edit("notes.txt", "seven", "7")), say("Done."));
  await page.getByPlaceholder("What should change?").fill("Use a digit");
  await press("Enter");
  await lens("Continue in Chat").waitFor();
  expect([textIn(top, "notes.txt"), textIn(workspace, "notes.txt")]).toEqual([
    NOTES.replace("seven", "7"),
    NOTES,
  ]);

  await page.locator(".view-line", { hasText: "one" }).click();
  await chord(page, "m");
  await page.locator(".review-widget .monaco-editor.focused").waitFor();
  await page.keyboard.type("And this");
  await press("Control+Enter");
  await chat.locator(".composer .chip", { hasText: "notes.txt:1" }).first().waitFor();
  await composer(chat).fill("Please.");
  await button(chat, "Send").click();
  await turnsEnded(chat, 3);
  expect(["Use a digit", 'Attached comment "notes.txt:1"'].map((text) => copiesOf(model.last, text))).toEqual(
    [1, 1],
  );
});
