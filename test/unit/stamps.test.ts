import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FileVersions } from "../../src/base/stamps";
import { scratchDir } from "../support/sandbox.mjs";
import { spyOnFs } from "../support/spyOnFs";

/** A file system whose clock stands still, so that every write falls within one tick. */
function setUp(timeNs) {
  const dir = scratchDir();
  spyOnFs("statSync", (real, ...args) => {
    const stats = real(...args);
    const folder = stats?.isDirectory() && { size: 0n };
    return stats && Object.assign(stats, { mtimeNs: timeNs, ctimeNs: timeNs }, folder);
  });
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(dir, { recursive: true });
  });
  const versions = new FileVersions();
  const names = () => versions.entriesIn(dir).map(({ name }) => name);
  return { file: path.join(dir, "a"), versions, names };
}

test("two writes within one tick of the clock are told apart, in a file and in a folder", () => {
  const { file, versions, names } = setUp(1_234_567n);
  expect([names(), names()]).toEqual([[], []]);
  writeFileSync(file, "one");
  const first = versions.of(file);
  expect(versions.of(file)).toBe(first);
  writeFileSync(file, "two");
  vi.advanceTimersByTime(100);
  expect(versions.of(file)).not.toBe(first);
  expect(names()).toEqual(["a"]);
});

test("a folder's time is not trusted on a file system like FAT", () => {
  const { file, names } = setUp(2_000_000_000n);
  names();
  vi.advanceTimersByTime(5000);
  names();
  writeFileSync(file, "");
  expect(names()).toEqual(["a"]);
});
