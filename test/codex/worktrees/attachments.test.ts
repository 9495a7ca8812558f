import { rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { anchorAt } from "../../../src/changes";
import { suggestFiles } from "../../../src/session/search/suggestions";
import { callTool, copiesOf, say } from "../../support/scriptedModel.mjs";
import { startRepository } from "../../support/worktrees";

const CODE = "one\ntwo\nthree\nfour\nfive\n";
const warningsOf = (chat) => chat.rowsOf("user").at(-1).synced?.warnings ?? [];
const chipsOf = (chat) =>
  chat
    .rowsOf("user")
    .at(-1)
    .chips.map(({ label }) => label);
const everything = (model) => JSON.stringify(model.requests);

async function start(files, options) {
  const window = await startRepository(files, options);
  const made = await window.newWorktree();
  const inFolder = (name) => path.join(window.workspace, name);
  const attach = (kind, label, more) =>
    made.chat.thread.draft.attach({ kind, label, path: inFolder(label.split(":")[0]), ...more });
  return { ...window, ...made, inFolder, attach };
}

test("a file or folder of the main checkout goes as the worktree's, and both are told where that differs or is missing", async () => {
  const { model, sandbox, workspace, chat, write, attach } = await start({
    same: "Same text\n",
    other: "Folder's text\n",
    "lib/x": "Folder's x\n",
  });
  write({ other: "Worktree's text\n", "lib/x": "Worktree's x\n" });
  sandbox.write({ later: "Later text\n", "new/y": "Later y\n" });
  for (const name of ["same", "other", "later"]) attach("file", name);
  for (const name of ["lib", "new"]) attach("folder", name);
  await chat.turn();

  const texts = ["Same text", "Worktree's text", "Worktree's x", "Later text", "=== new/y ===\nLater y"];
  expect(texts.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1, 1, 1]);
  expect(
    ["Folder's", "the one above is yours", "Yours does not have it"].map((text) =>
      copiesOf(model.last, text),
    ),
  ).toEqual([0, 1, 2]);
  expect(warningsOf(chat).sort()).toEqual([
    expect.stringMatching(/^later is not in this worktree/),
    expect.stringMatching(/^new is not in this worktree/),
    expect.stringMatching(/^other differs in this worktree/),
  ]);
  expect(everything(model)).not.toContain(workspace);
});

test("a selection is found again in the worktree's text, also after a rewind", async () => {
  const { model, workspace, chat, write, attach } = await start({
    moved: CODE,
    edited: CODE,
    cut: CODE,
    kept: CODE,
  });
  write({
    moved: `zero\n${CODE}`.replaceAll("\n", "\r\n"),
    edited: CODE.replace("three", "THREE"),
    cut: "one\nfour\nfive\n",
    kept: `${CODE}six\n`,
  });
  for (const name of ["moved", "edited", "cut", "kept"]) {
    attach("selection", `${name}:2-3`, { text: "two\nthree" });
  }
  const { turnId } = await chat.turn();

  expect(chipsOf(chat)).toEqual(["moved:3-4", "edited:2-3", "cut:2-3", "kept:2-3"]);
  const told = [
    "Its moved:2-3 is your moved:3-4.",
    "two\nTHREE",
    "does not have the lines of cut:2-3",
    "from another checkout",
  ];
  expect(told.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1, 3]);
  expect(
    warningsOf(chat)
      .map((text) => text.split(" ")[0])
      .sort(),
  ).toEqual(["cut:2-3", "edited:2-3"]);

  expect(await chat.thread.rewind(turnId, { conversation: true })).toBe(true);
  await chat.turn();
  expect(chipsOf(chat)).toEqual(["moved:3-4", "edited:2-3", "cut:2-3", "kept:2-3"]);
  expect(told.slice(1, 3).map((text) => copiesOf(model.last, text))).toEqual([1, 1]);
  expect(everything(model)).not.toContain(workspace);
});

test("the editor's chip and a comment name the worktree's lines, and the chip goes once", async () => {
  const { model, workspace, chat, write, attach, inFolder } = await start({ a: CODE, b: CODE });
  write({ a: `zero\n${CODE}`, b: `zero\n${CODE.replace("two", "TWO")}` });
  attach("comment", "b:2", { text: "two", remark: "Why?", anchor: anchorAt(CODE, [1, 2]) });
  const { editor, draft } = chat.thread;
  const selections = [
    { lines: [0, 1], text: "one" },
    { lines: [3, 5], text: "four\nfive" },
  ];
  editor.show({ path: inFolder("a"), name: "a", selections });
  draft.restore("", editor.attachments(editor.chip.id));
  await chat.turn();

  const told = ["Its a:1 is your a:2.", "Its a:4-5 is your a:5-6.", "written on another version", "TWO"];
  expect(told.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1, 1]);
  expect(editor.chip).toBe(null);
  expect(everything(model)).not.toContain(workspace);
});

test("paths in a terminal's text and in Problems lead into the worktree, and typed ones are explained", async () => {
  const problems = [];
  const host = { queries: { diagnostics: async () => problems } };
  const { model, workspace, chat, top, inFolder, newWorktree } = await start({ a: CODE }, { host });
  const sibling = await newWorktree({ shown: false });
  const problem = (file, message) => ({ path: file, line: 1, severity: "error", message });
  problems.push(
    problem(inFolder("a"), `No module '${inFolder("b")}'`),
    problem(path.join(top, "a"), "Own problem"),
    problem(path.join(sibling.top, "a"), "Sibling's problem"),
  );
  chat.thread.draft.attachText(
    "terminal",
    `at file://${inFolder("a")}:3\nin ${sibling.top}.\nDirectory: ${workspace}`,
  );
  chat.thread.draft.attach({ kind: "problems", label: "Problems" });
  await chat.turn();
  const told = [
    `at file://${top}/a:3\nin ${top}.\nDirectory: ${top}`,
    "a:1 error: Own problem\n(The rest are reported in the user's own checkout",
    `a:1 error: No module '${top}/b'`,
    "Sibling's",
  ];
  expect(told.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1, 0]);
  expect(everything(model)).not.toContain(workspace);

  await chat.turn(`Look at ${workspace}-old/a.`);
  expect(copiesOf(model.last, "This message has paths in another checkout")).toBe(0);
  await chat.turn(`Look at ${inFolder("a")}.`);
  expect(copiesOf(model.last, `Look at ${inFolder("a")}.`)).toBe(1);
  expect(copiesOf(model.last, "This message has paths in another checkout")).toBe(1);
});

test("a worktree's file goes to the folder's thread, or to another worktree's, as that thread's own", async () => {
  const { model, top, write, show, newWorktree } = await start({ a: "First\n" });
  write({ a: "Worktree's text\n" });
  for (const chat of [await show(), (await newWorktree()).chat]) {
    const file = path.join(top, "a");
    chat.thread.draft.attach({ kind: "file", label: chat.thread.checkout.nameOf(file), path: file });
    await chat.turn();
    expect([chipsOf(chat), copiesOf(model.last, "First"), warningsOf(chat).length]).toEqual([["a"], 1, 1]);
  }
  expect(everything(model)).not.toContain(top);
});

test("what a draft had attached is looked for in the branch that its thread is switched to", async () => {
  const { model, sandbox, workspace, session, show } = await startRepository({ a: CODE });
  sandbox.write({ a: `zero\n${CODE}` });
  let chat = await show();
  chat.thread.draft.attach({ kind: "selection", label: "a:3", path: path.join(workspace, "a"), text: "two" });
  await session.worktrees.moveIn(chat.thread, "main");
  chat = await show(chat.key);
  await chat.turn();
  expect(chipsOf(chat)).toEqual(["a:2"]);
  expect(everything(model)).not.toContain(workspace);
});

test("exclusions and the rule on links hold in every copy of a monorepo's folder", async () => {
  const { sandbox, session, chat, root, top, inFolder } = await start(
    { "app/secrets/key": "Secret\n", "app/a": "A\n" },
    { subfolder: "app", settings: { exclude: ["secrets/key"] } },
  );
  const copies = [inFolder("app/secrets/key"), path.join(root, "secrets/key"), path.join(root, "a")];
  for (const { context } of [session.checkout, chat.thread.checkout]) {
    expect(copies.map((file) => context.isExcluded(file))).toEqual([true, true, false]);
  }
  symlinkSync(path.join(sandbox.home), inFolder("app/out"));
  expect(await chat.thread.checkout.context.readAttachment(inFolder("app/out"))).toEqual({
    refused: expect.stringContaining("links outside the workspace"),
  });
  const open = [inFolder("app/a"), path.join(top, "app/a")];
  expect((await suggestFiles(session, chat.thread, "", open)).map(({ name }) => name)).toEqual(["a"]);
});

test("the editor's tools answer with the worktree's files and lines", async () => {
  const queries = {};
  const { model, workspace, chat, top, write, inFolder, newWorktree } = await start(
    { a: CODE, gone: CODE, same: CODE },
    { host: { queries } },
  );
  const sibling = await newWorktree({ shown: false });
  write({ a: `zero\n${CODE.replace("four\n", "")}` });
  rmSync(path.join(top, "gone"));
  const places = [
    ...[2, 4].map((line) => ({ path: inFolder("a"), line })),
    ...["gone", "same"].map((name) => ({ path: inFolder(name), line: 1 })),
    { path: path.join(top, "same"), line: 1 },
    { path: path.join(sibling.top, "same"), line: 5 },
  ];
  const asked = [];
  Object.assign(queries, {
    symbols: async () => places.map((place) => ({ ...place, name: "it", kind: "class" })),
    locate: async (_, at) => (asked.push(at.path), places),
    diagnostics: async () =>
      places.map((place) => ({ ...place, severity: "error", message: `In ${workspace}` })),
    editors: async () =>
      ["a", "same"].map((name) => ({ path: inFolder(name), active: name === "a", unsaved: false })),
  });
  const answer = async (tool, args = {}) =>
    (await chat.thread.checkout.context.runEditorTool({ tool, arguments: args }, queries)).contentItems[0]
      .text;

  const at = { find: "references", path: inFolder("a"), line: 3, symbol: "two" };
  expect([await answer("editor_locate", at), asked]).toEqual(["a:3\nsame:1", [path.join(top, "a")]]);
  expect(await answer("editor_diagnostics")).toBe(`same:1 error: In ${top}`);
  expect(await answer("editor_state")).toBe(
    "a (active) (open in another checkout, whose text differs from yours)\nsame",
  );
  model.script(callTool("editor_symbols", { query: "it" }), say("Done."));
  await chat.turn();
  expect(copiesOf(model.last, "a:3 class it\nsame:1 class it")).toBe(1);
  expect(everything(model)).not.toContain(workspace);
});
