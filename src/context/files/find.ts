import { lstatSync, statSync } from "node:fs";
import path from "node:path";
import { inSlice } from "../../base/inSlice";
import { isInside, realPath } from "../../base/paths";
import { findFiles, splitGlob } from "../glob";
import { refusalFor } from "../reader";
import { entriesOf, findRoot, foldersBetween, isHomeOrAbsolute, resolveEntry, type Scope } from "../scope";
import { defaultContextSettings } from "../settings";
import type { SourceKind } from "../types";

/** A file that may belong in the context. Nothing of it has been read yet. */
export interface Candidate {
  path: string;
  kind: Exclude<SourceKind, "skill">;
  /**
   * The workspace folder whose root and exclusions confine the file. None for one that only the user's settings or
   * pins name.
   */
  scope?: Scope;
  /**
   * Set if Codex reads the file itself: `always` for the global `AGENTS.md`, and `chain` for those from the
   * project's root down to the folder, which we can turn off.
   */
  codexReads?: "always" | "chain";
  /** The user asked for it, so the inspector says if it is missing. */
  named?: boolean;
  /** The file that imports it with `@path`. */
  importedBy?: { name: string; label: string };
}

/** How Codex looks for `AGENTS.md`. */
export interface AgentsLookup {
  rootMarkers: string[];
  fallbackNames: string[];
}

const agentsNames = ["AGENTS.override.md", "AGENTS.md"];

const ruleFilePatterns = [
  "CLAUDE.md",
  "CLAUDE.local.md",
  ".claude/CLAUDE.md",
  ".claude/rules/**/*.md",
  ".github/copilot-instructions.md",
  ".github/instructions/**/*.instructions.md",
  ".cursorrules",
  ".cursor/rules/**/*.{md,mdc}",
  ".clinerules",
  ".clinerules/**/*.{md,txt}",
];

export const globalAgents = (codexHome: string): Candidate[] =>
  agentsNames.map((name) => ({ path: path.join(codexHome, name), kind: "agents", codexReads: "always" }));

/**
 * Finds the `AGENTS.md` of each folder from the project's root down to this one, and to the subfolders that the
 * thread has visited.
 */
export async function findAgents(
  scope: Scope,
  { rootMarkers, fallbackNames }: AgentsLookup,
  { visited, own }: { visited: string[]; own: boolean },
): Promise<Candidate[]> {
  const root = rootMarkers.join() === ".git" ? scope.root : await findRoot(scope.folder, rootMarkers);
  const chain = foldersBetween(root, scope.folder);
  const below = visited.flatMap((dir) => foldersBetween(scope.root, dir)).sort();
  const found = await Promise.all(
    [...new Set([...chain, ...below])].map(async (dir) => {
      const codexReads = own && chain.includes(dir) ? "chain" : undefined;
      const files = await upToFirstFile(
        [...agentsNames, ...fallbackNames].map((name) => path.resolve(dir, name)),
      );
      return files.map((file): Candidate => ({ path: file, kind: "agents", scope, codexReads }));
    }),
  );
  return found.flat();
}

/**
 * The first of these that is a regular file, and any pipe or loop of links before it. Those are kept so that the
 * user is told, and so that Codex is stopped from reading them.
 */
async function upToFirstFile(files: string[]): Promise<string[]> {
  const kinds = await Promise.all(
    files.map((file) =>
      inSlice(() => statSync(file, { throwIfNoEntry: false })).then(
        (stats) => (!stats ? "missing" : stats.isFile() ? "file" : "odd"),
        (error: unknown) => (refusalFor(error).missing ? "missing" : "odd"),
      ),
    ),
  );
  return files.filter((_, index) => kinds[index] !== "missing" && !kinds.slice(0, index).includes("file"));
}

export async function findContextFiles(
  scope: Scope,
  home: string,
): Promise<{ candidates: Candidate[]; warnings: string[] }> {
  const results = await Promise.all(
    entriesOf(scope, "contextFiles").map(async ({ entry, trusted }) => {
      const { files, problem } = await expand(entry, scope.folder, home, trusted ? undefined : scope.root);
      const named = !defaultContextSettings.contextFiles.includes(entry);
      return {
        candidates: files
          .map(scope.copies.own)
          .filter((file) => !trusted || !scope.isExcluded(file))
          .map((file): Candidate => ({
            path: file,
            kind: "context",
            scope: trusted ? undefined : scope,
            named,
          })),
        warnings: problem ? [`"${entry}" in codexThreads.contextFiles ${problem}.`] : [],
      };
    }),
  );
  return {
    candidates: results.flatMap(({ candidates }) => candidates),
    warnings: results.flatMap(({ warnings }) => warnings),
  };
}

export async function findRuleFiles(scope: Scope, home: string): Promise<Candidate[]> {
  const found = await Promise.all(
    [...new Set([scope.root, scope.folder])].flatMap((dir) =>
      ruleFilePatterns.map((pattern) => expand(pattern, dir, home, scope.root)),
    ),
  );
  return found.flatMap(({ files }) => files).map((file) => ({ path: file, kind: "rules", scope }));
}

async function expand(
  entry: string,
  folder: string,
  home: string,
  boundary: string | undefined,
): Promise<{ files: string[]; problem?: string }> {
  const outside = {
    files: [],
    problem: "is ignored: only a ~ or absolute path in your user settings may lead outside the workspace",
  };
  const pattern = entry.replaceAll("\\", "/");
  const literal = resolveEntry(pattern, folder, home);
  if (boundary && (isHomeOrAbsolute(pattern) || !isInside(boundary, literal))) return outside;

  // An existing path such as "notes (old).md" is taken literally, not as a glob. A folder means all its Markdown
  // files.
  const stats = await inSlice(() => lstatSync(literal, { throwIfNoEntry: false })).catch(() => undefined);
  const { base, glob } = stats?.isDirectory() ? { base: pattern, glob: "**/*.md" } : splitGlob(pattern);
  if (!glob || (stats && !stats.isDirectory())) return { files: [literal] };
  const dir = resolveEntry(base, folder, home);
  if (boundary && !isInside(boundary, realPath(dir))) return outside;
  const { files, complete } = await findFiles(dir, glob);
  return {
    files,
    problem: complete ? undefined : "is too wide, so some of its files are left out. Narrow it",
  };
}
