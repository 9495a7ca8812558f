import { readdirSync } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { inSlice } from "../base/inSlice";

const MAX_FOLDERS = 2000;
const MAX_MATCHES = 1000;
const neverEntered = new Set([".git", "node_modules"]);

export function globMatcher(globs: string[]): (relativePath: string) => boolean {
  const options = { dot: true, nocase: process.platform !== "linux", nonegate: true };
  const matches = picomatch(
    globs.map((glob) => glob.normalize()),
    options,
  );
  return (relativePath) => matches(relativePath.normalize());
}

/** The fixed folder at the start of a pattern, and the glob below it. A plain path has no glob. */
export function splitGlob(pattern: string): { base: string; glob: string } {
  const { base, glob, prefix } = picomatch.scan(pattern, { nonegate: true });
  return { base: prefix + base, glob };
}

/**
 * The matching entries below `base`, sorted. Glob libraries skip pipes and dead links, but we must tell the user
 * why those are left out. Links to folders are not followed, so the search cannot leave the workspace.
 */
export async function findFiles(base: string, glob: string): Promise<{ files: string[]; complete: boolean }> {
  const matches = globMatcher([glob]);
  const maxDepth = glob.includes("**") ? Infinity : glob.split("/").length;
  const found: string[] = [];
  let level = [""];
  let folders = 1;
  for (let depth = 1; level.length > 0 && folders <= MAX_FOLDERS; depth++) {
    const listings = await Promise.all(
      level.map(async (dir) => {
        const entries = await inSlice(() => readdirSync(path.join(base, dir), { withFileTypes: true })).catch(
          () => [],
        );
        return entries.map((entry) => ({ entry, relative: path.posix.join(dir, entry.name) }));
      }),
    );
    level = [];
    for (const { entry, relative } of listings.flat()) {
      if (!entry.isDirectory()) {
        if (matches(relative)) found.push(relative);
      } else if (depth < maxDepth && !neverEntered.has(entry.name)) level.push(relative);
    }
    folders += level.length;
  }
  return {
    files: found
      .sort()
      .slice(0, MAX_MATCHES)
      .map((relative) => path.join(base, relative)),
    complete: level.length === 0 && found.length <= MAX_MATCHES,
  };
}
