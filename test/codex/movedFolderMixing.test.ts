import { mkdirSync, readdirSync, renameSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { store as format1 } from "../fixtures/stored-0.1.json";
import { storeOf, writeStore } from "../support/fixtures";
import { read, takeOver, usedFolder, visit } from "../support/movedFolder";
import { writeFiles } from "../support/sandbox.mjs";
import { patch } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession } from "../support/session";
import { edit } from "../support/undoChat";

/** Codex gives the age of a turn in whole seconds. */
const nextSecond = (after) =>
  expect.poll(() => Math.floor(Date.now() / 1000) * 1000, { timeout: 3000 }).toBeGreaterThan(after);

test("turns that an earlier release stored in both places are undone each by itself", async () => {
  const { sandbox } = await scriptedSandbox({ files: { "todo.txt": "Ship it.\n", "b.txt": "Ship it.\n" } });
  const [from, to] = [sandbox.workspace, `${sandbox.workspace}2`];
  const key = format1["folder.json"].data.current;
  const [{ id: turn }] = format1[`threads/${key}/changes.json`].data.turns;
  const later = JSON.stringify(format1)
    .replaceAll(key, "t-later")
    .replaceAll(turn, "later")
    .replaceAll("todo.txt", "b.txt");
  writeStore(storeOf(sandbox, from), from, format1);
  writeStore(storeOf(sandbox, to), to, JSON.parse(later));
  renameSync(from, to);
  const first = await openSession(sandbox, { folder: to });
  await first.session.whereabouts.takeOver(from);
  await first.close();

  const { session } = await openSession(sandbox, { folder: to });
  const changesOf = (thread) => session.threads.use(thread, ({ changes }) => changes);
  const [earlier, own] = [await changesOf(key), await changesOf("t-later")];
  await earlier.undo({ turn });
  expect([earlier.summary(turn).state, own.summary("later").state]).toEqual(["undone", "applied"]);
  await own.undo({ turn: "later" });
  expect(readdirSync(to)).toEqual([]);
});

test("a later turn's paths stay as they are, even where the folder once was", async () => {
  const { model, sandbox, from, chat, close } = await usedFolder({ below: "my app/é" });
  await close();
  const [to, aside] = [path.dirname(from), path.join(sandbox.root, "aside")];
  renameSync(from, aside);
  renameSync(aside, to);
  const next = await takeOver(sandbox, to);
  await nextSecond(Date.now());
  writeFiles(from, { "new.txt": "one" });
  model.script(patch(...edit("é/new.txt", "one", "1")));
  await (await next.show(chat.key)).turn();
  await next.close();

  const again = await (await visit(sandbox, to)).show(chat.key);
  await again.until(() => again.rowsOf("fileChange").length === 2);
  const files = again.rowsOf("fileChange").flatMap((row) => row.files.map(({ label }) => label));
  expect(files).toEqual(["a.txt", "é/new.txt"]);
});

test("threads follow a folder there and back", async () => {
  const { sandbox, from, to, chat, turnId, move, close } = await usedFolder();
  await close();
  move();
  const there = await takeOver(sandbox, to);
  await (await there.show(chat.key)).turn();
  await (await there.show()).turn("Began there");
  await there.close();
  renameSync(to, from);
  const back = await takeOver(sandbox, from);
  expect([await back.titles(), back.offered]).toEqual([["Began there", "Old thread"], undefined]);
  await (await back.show(chat.key)).thread.changes.undo({ turn: turnId });
  expect(read(from, "a.txt")).toBe("one\r\ntwo");
});

test("a folder that moves to where another has been keeps its threads apart", async () => {
  const { sandbox, from, to, move, close } = await usedFolder();
  await close();
  const successor = path.join(sandbox.root, "successor");
  mkdirSync(successor);
  const first = await visit(sandbox, successor);
  const chat = await first.show();
  await chat.turn("Successor");
  await first.close();
  move();
  const retired = await takeOver(sandbox, to);
  renameSync(successor, from);
  const next = await takeOver(sandbox, from);
  await (await next.show(chat.key)).turn();

  const recent = async ({ session }) => (await session.history.recent("")).map(({ title }) => title);
  expect.soft([await next.titles(), await retired.titles()]).toEqual([["Successor"], ["Old thread"]]);
  expect([await recent(next), await recent(retired)]).toEqual([["Successor"], ["Old thread"]]);
});
