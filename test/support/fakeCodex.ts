import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { CODEX_VERSION } from "../../src/server/codex/version";

/** A shell script that answers `--version` as Codex does, and otherwise runs `body`. */
export function fakeCodex(file, { version = CODEX_VERSION, body = "" } = {}) {
  mkdirSync(path.dirname(file), { recursive: true });
  const script = `#!/bin/sh\nif [ "$1" = --version ]; then echo "codex-cli ${version}"; exit; fi\n${body}\n`;
  writeFileSync(file, script, { mode: 0o755 });
  return file;
}
