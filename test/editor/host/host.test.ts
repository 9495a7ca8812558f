import path from "node:path";
import { expect, test } from "vitest";
import { runInExtensionHost } from "../../support/extensionHost.mjs";

const results = await runInExtensionHost(path.join(import.meta.dirname, "suite.ts"));

test.for(results)("$name", ({ failure }) => {
  expect(failure).toBeUndefined();
});
