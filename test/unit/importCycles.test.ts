import { rmSync } from "node:fs";
import path from "node:path";
import { ESLint } from "eslint";
import typescript from "typescript-eslint";
import { expect, onTestFinished, test } from "vitest";
import { noImportCycle } from "../../scripts/lib/noImportCycle.mjs";
import { scratchDir, writeFiles } from "../support/sandbox.mjs";

test("the linter finds a circle of type imports and re-exports, and blames only the files in it", async () => {
  const cwd = scratchDir();
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFiles(cwd, {
    "tsconfig.json": JSON.stringify({ compilerOptions: { noLib: true, types: [] } }),
    "a.ts": 'import type { B } from "./b"; export type A = B;',
    "b.ts": 'export type { C as B } from "./c";',
    "c.ts": 'export interface C { a: import("./a").A }',
    "outside.ts": 'import type { A } from "./a"; export type Outside = A;',
  });
  const overrideConfig = {
    files: ["*.ts"],
    languageOptions: { parser: typescript.parser, parserOptions: { project: true, tsconfigRootDir: cwd } },
    plugins: { own: { rules: { cycle: noImportCycle } } },
    rules: { "own/cycle": "error" },
  };
  const results = await new ESLint({ cwd, overrideConfigFile: true, overrideConfig }).lintFiles(".");
  const found = results.flatMap(({ filePath, messages }) =>
    messages.map(({ message }) => [path.basename(filePath), message]),
  );
  expect(found).toEqual([
    ["a.ts", expect.stringContaining("a.ts → b.ts → c.ts → a.ts")],
    ["b.ts", expect.stringContaining("b.ts → c.ts → a.ts → b.ts")],
    ["c.ts", expect.stringContaining("c.ts → a.ts → b.ts → c.ts")],
  ]);
});
