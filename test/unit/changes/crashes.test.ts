import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, watch } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { changesIn, labels, tickingAll } from "../../support/changes";

const numbered = (text) =>
  Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`file-${n}`, `${text} ${n}\n`]));

test("after a kill during Undo, Undo finishes, Redo brings all of the turn back, and no litter stays", async () => {
  const w = changesIn(numbered("old"));
  const before = w.tree();
  await w.turn(numbered("new"));
  const after = w.tree();
  await w.window.dispose();

  const outfile = path.join(w.root, "window.cjs");
  await build({ entryPoints: ["test/support/undoingWindow.ts"], outfile, bundle: true, platform: "node" });
  const child = spawn(process.execPath, [outfile, w.folder, w.storage], { stdio: "inherit" });
  const watcher = watch(w.folder, (_, name) => name.startsWith("file-") && child.kill("SIGKILL"));
  await once(child, "exit");
  watcher.close();
  const restored = Object.keys(before).filter((name) => w.read(name).startsWith("old")).length;
  expect(restored, "the kill came half-way").toSatisfy((count) => count > 0 && count < 300);

  const { changes } = await w.reloaded();
  expect(readdirSync(w.folder)).toHaveLength(300);
  expect(changes.summary()).toMatchObject({ state: "partlyUndone", fileCount: 300 - restored });
  expect(await changes.undo("thread")).toMatchObject({ status: "done" });
  expect(w.tree()).toEqual(before);
  expect(await changes.redo("thread")).toMatchObject({ status: "done" });
  expect(w.tree()).toEqual(after);
});

test("the next window finds what a tool wrote around a kill, and takes it for unsure", async () => {
  const w = changesIn({ f: "1\n" });
  const turn = await w.begin();
  await w.patch({ recorded: "x\n" });
  await w.startCommand();
  w.write({ f: "2\n" });
  await w.kill();
  const { changes } = await w.reloaded();
  const { files, unsure } = changes.summary(turn);
  expect([labels(files), unsure]).toMatchObject([
    ["recorded"],
    [{ label: "f", reason: expect.stringContaining("window closed") }],
  ]);
  await tickingAll((options) => changes.undo({ turn }, options));
  expect(Object.keys(w.tree()).map(w.read)).toEqual(["1\n"]);
});

test("a kill while the model is only thinking puts nothing down to the turn, and blocks no Undo", async () => {
  const w = changesIn();
  const turn = await w.begin();
  await w.command(() => w.write({ codex: "x\n" }));
  await w.kill();
  w.write({ mine: "x\n" });
  const { changes } = await w.reloaded();
  expect(await changes.undo({ turn })).toEqual({ status: "done", restored: [w.at("codex")] });
});

test.for([
  ["edited", { f: "old\n" }, (w) => w.write({ f: "new\n" })],
  ["deleted", { f: "old\n" }, (w) => rmSync(w.at("f"))],
])("a save stays that lands while the %s file's replacement is being written", async ([, files, change]) => {
  const w = changesIn(files);
  const turn = await w.turn(() => change(w));
  const watcher = watch(w.folder, () => (watcher.close(), w.write({ f: "saved just now\n" })));
  expect(await w.changes.undo(turn)).toMatchObject({
    status: "partial",
    failed: [{ path: w.at("f"), reason: expect.stringContaining("changed just now") }],
  });
  expect([readdirSync(w.folder), w.read("f")]).toEqual([["f"], "saved just now\n"]);
});
