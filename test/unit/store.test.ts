import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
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

test("a file that is damaged while a window has it open is mended from that window's copy", async () => {
  const { dir, open, reports } = setUp();
  const document = open();
  await document.update(() => [1]);
  writeFileSync(path.join(dir, "list.json"), "{ half");
  await document.update((list) => [...list, 2]);
  expect(await open().read()).toEqual([1, 2]);
  expect(reports).toEqual([expect.stringContaining("This window's copy")]);
});

// A limit on file size cuts a write short in the same way as a nearly full disk.
test.skipIf(process.platform === "win32")("a short write fails, keeps the old file and is reported", () => {
  const before = '{"format":2,"data":[1]}';
  const { dir } = setUp(before);
  const contents = `
    import * as z from "zod";
    import { Store } from "../../src/base/store";
    process.on("SIGXFSZ", () => {});
    new Store(${JSON.stringify(dir)}, console.log)
      .document("list", { version: 2, schema: z.array(z.number()), empty: () => [] })
      .update(() => Array(20_000).fill(1))
      .catch(() => console.log("rejected"));`;
  const [writer] = buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: "node",
    write: false,
  }).outputFiles;
  const output = execFileSync("sh", ["-c", 'ulimit -f 8; exec "$0"', process.execPath], {
    input: writer.text,
  });
  expect(output.toString()).toMatch(/cannot store your latest changes.*\nrejected/);
  expect(readdirSync(dir)).toEqual(["list.json"]);
  expect(readFileSync(path.join(dir, "list.json"), "utf8")).toBe(before);
});

test("a lock that is dated in the future is taken over", async () => {
  const { dir, open } = setUp();
  const [lock, nextYear] = [path.join(dir, "list.json.lock"), new Date(Date.now() + 365 * 86_400_000)];
  mkdirSync(lock);
  utimesSync(lock, nextYear, nextYear);
  expect(await open().update(() => [1])).toEqual([1]);
});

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
