import { readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { Store } from "../../src/base/store";
import { scratchDir, writeFiles } from "../support/sandbox.mjs";

const format = {
  version: 2,
  schema: z.array(z.number()),
  empty: () => [],
  migrations: { 1: (one) => [one] },
};

function setUp(content?) {
  const dir = scratchDir();
  onTestFinished(() => rmSync(dir, { recursive: true }));
  if (content !== undefined) writeFiles(dir, { "list.json": content });
  const reports = [];
  const store = new Store(dir, (problem) => reports.push(problem));
  return { dir, store, reports, open: () => store.document("list", format) };
}

test("two windows that write at once lose none of each other's changes", async () => {
  const { open } = setUp();
  const windows = [open(), open()];
  const numbers = Array.from({ length: 30 }, (_, number) => number);
  await Promise.all(numbers.map((number) => windows[number % 2].update((list) => [...list, number])));
  expect((await open().read()).sort((a, b) => a - b)).toEqual(numbers);
});

test("an older format is migrated", async () => {
  expect(await setUp('{"format":1,"data":7}').open().read()).toEqual([7]);
});

test.each(["", "{ half", '{"format":2,"data":"wrong"}'])(
  "damaged data (%j) is set aside, with a message",
  async (content) => {
    const { dir, open, reports } = setUp(content);
    expect(await open().update((list) => [...list, 1])).toEqual([1]);
    const aside = path.join(
      dir,
      readdirSync(dir).find((name) => name.includes("damaged")),
    );
    expect(readFileSync(aside, "utf8")).toBe(content);
    expect(reports).toEqual([expect.stringContaining(aside)]);
  },
);

test("data of a newer format is never overwritten", async () => {
  const newer = '{"format":3,"data":{"new":true}}';
  const { dir, open, reports } = setUp(newer);
  const document = open();
  await document.update(() => [1]);
  expect(await document.read()).toEqual([1]);
  expect(readFileSync(path.join(dir, "list.json"), "utf8")).toBe(newer);
  expect(reports).toEqual([expect.stringContaining("newer Codex Threads")]);
});

test("no name leads out of the store", () => {
  const { dir, store } = setUp();
  for (const name of ["..", "../x", "/etc", "a/b", ""]) expect(path.dirname(store.child(name).dir)).toBe(dir);
});
