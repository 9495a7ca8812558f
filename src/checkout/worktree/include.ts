import { readFile } from "node:fs/promises";
import path from "node:path";
import ignore from "ignore";
import { statOf } from "../../base/files";
import type { TextCodec } from "../../context";
import { namesUnder } from "./files";

const INCLUDE_FILE = ".worktreeinclude";

/** Instructions and config that people keep out of Git. They go unless the `.worktreeinclude` at the top says `!name`. */
const INSTRUCTIONS = [
  "AGENTS.md",
  "AGENTS.override.md",
  "SOUL.md",
  "MEMORY.md",
  "CLAUDE.md",
  "CLAUDE.local.md",
  ".cursorrules",
  "**/.agents/**",
  "**/.codex/config.toml",
  "**/.codex/skills/**",
  "**/.codex/rules/**",
  "**/.claude/CLAUDE.md",
  "**/.claude/rules/**",
  "**/.cursor/rules/**",
];

/** Ignored files that go to a worktree. Those of a `whole` folder, such as `node_modules/`, are not compared later. */
export interface Included {
  single: string[];
  whole: string[];
}

/**
 * Picks the ignored files that a `.worktreeinclude` names, in the syntax of `.gitignore`. An ignored folder is searched
 * only for a pattern that spells a path into it, so `.env` finds none in `node_modules/`.
 */
export async function findIncluded(
  top: string,
  folders: string[],
  ignored: string[],
  codec: TextCodec,
): Promise<Included> {
  const included: Included = { single: [], whole: [] };
  for (const folder of new Set(folders)) {
    const file = path.join(folder, INCLUDE_FILE);
    const written = statOf(file) ? await codec.decode(await readFile(file), file) : "";
    const text = [...(folder === top ? INSTRUCTIONS : []), written].join("\n");
    const prefix = path
      .relative(top, folder)
      .split(path.sep)
      .filter(Boolean)
      .map((name) => `${name}/`)
      .join("");
    const rules = ignore({ ignorecase: false }).add(text);
    const matches = (name: string) =>
      name !== prefix && name.startsWith(prefix) && rules.ignores(name.slice(prefix.length));
    const paths = text.split(/\r?\n/).map((line) => prefix + line.replace(/^\//, ""));
    const isEntered = (name: string) =>
      paths.some(
        (each) => each.startsWith(name) || each.startsWith(`${prefix}**/${path.posix.basename(name)}/`),
      );

    for (const name of ignored) {
      const isFolder = name.endsWith("/");
      if (!matches(name) && !(isFolder && isEntered(name))) continue;
      const kind = isFolder && matches(name) ? "whole" : "single";
      included[kind] = included[kind].concat((await namesUnder(top, name)).filter(matches));
    }
  }
  return included;
}
