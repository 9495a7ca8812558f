import path from "node:path";
import fc from "fast-check";
import picomatch from "picomatch";
import { expect, onTestFinished, test, vi } from "vitest";
import { excluder } from "../../src/context/exclude";
import { defaultContextSettings } from "../../src/context/settings";
import { cases } from "../support/fuzz";

const folder = path.resolve("/repo/app");
const excludes = (patterns, name) => excluder(folder, patterns)(path.join(folder, name));

test.for([
  [".env", true],
  ["api/.env.local", true],
  ["../.env", true],
  ["certs/site.pem", true],
  ["secrets/deep/a.txt", true],
  ["build/out.js", true],
  ["src/build/out.js", false],
  ["src/environment.ts", false],
  [".", false],
])("exclusion of %s is %s", ([name, excluded]) => {
  expect(excludes([...defaultContextSettings.exclude, "secrets/", "./build/**", ""], name)).toBe(excluded);
});

test.for([
  ["*.{pem,key}", "deep/a.key"],
  ["key{1..3}", "key2"],
  ["@(a|b).txt", "b.txt"],
  ["./x", "x"],
  ["/x", "x/y"],
  ["x/", "deep/x"],
  ["!x", "!x"],
  ["!x/y", "!x/y"],
  ["#x", "deep/#x"],
  ["  x ", "x"],
  ["caf\u00e9", "cafe\u0301"],
  ["cafe\u0301", "caf\u00e9"],
  ["**/other/keys", "../other/keys/a"],
])("%j excludes %j", ([pattern, name]) => {
  expect(excludes([pattern], name)).toBe(true);
});

test.for([
  ["win32", true],
  ["darwin", true],
  ["linux", false],
])("on %s, ignoring case is %s", ([platform, ignored]) => {
  const spy = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
  onTestFinished(() => spy.mockRestore());
  // The platform's name keeps each case out of the others' cache.
  for (const pattern of ["*.pem", "*.{pem,key}"]) {
    expect(excludes([pattern, platform], "A.PEM")).toBe(ignored);
  }
});

const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((chosen) => chosen.join(""));
const letters = ["a", "a", "b", ".", "!", "#", " ", "+", "$", "é"];
const pattern = joined([...letters, "*", "*", "**", "?", "/", "/", "./", "{a,b}", "[ab]", "\\"], 5);
const name = fc
  .array(
    joined(letters, 2).filter((part) => !/^\.+$/.test(part)),
    { minLength: 1, maxLength: 3 },
  )
  .map((parts) => parts.join("/"));
const names = fc.sample(name, 300);

/** What the setting has promised since its first release. */
function released(text) {
  const bare = text.trim().replace(/\/+$/, "");
  const glob = bare.includes("/") ? bare.replace(/^\.?\//, "") : `**/${bare}`;
  return bare ? picomatch([glob, `${glob}/**`], { dot: true, nonegate: true }) : () => false;
}

test("a pattern excludes every file that it matches as a glob", () => {
  fc.assert(
    fc.property(pattern, (text) => {
      const [before, now] = [released(text), excluder(folder, [text])];
      expect(names.filter((each) => before(each) && !now(path.join(folder, each)))).toEqual([]);
    }),
    cases(1000),
  );
});

test("no pattern of a workspace takes back one of the user's", () => {
  expect(excludes([".env", "!.env", "!/.env", "!**/.env", "x\n!.env", "!*"], ".env")).toBe(true);
  fc.assert(
    fc.property(pattern, fc.array(pattern), (users, workspaces) => {
      const hostile = [users, `!${users}`, ...workspaces.map((each) => `!${each}`), ...workspaces];
      expect(names.filter((each) => excludes([users], each) && !excludes(hostile, each))).toEqual([]);
    }),
  );
});
