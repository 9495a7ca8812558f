import { existsSync } from "node:fs";
import path from "node:path";
import { inSlice } from "../base/inSlice";
import { ancestry, expandHome, isInside, realPath, startsAtHome } from "../base/paths";
import { excluder } from "./exclude";
import type { ContextSettings } from "./types";

/** A workspace folder, and how far its own files, links and settings may reach. */
export interface Scope {
  folder: string;
  /** The enclosing Git root, or else the folder. */
  root: string;
  settings: ContextSettings;
  isExcluded: (file: string) => boolean;
}

export async function scopeOf(folder: string, settings: ContextSettings): Promise<Scope> {
  const root = await findRoot(folder, [".git"]);
  return { folder, root, settings, isExcluded: excluder(folder, settings.exclude) };
}

export const foldersBetween = (root: string, folder: string): string[] =>
  ancestry(folder).filter((dir) => isInside(root, dir));

export function findRoot(folder: string, markers: string[]): Promise<string> {
  const isMarked = (dir: string) => markers.some((name) => existsSync(path.join(dir, name)));
  return inSlice(() => ancestry(folder).findLast(isMarked) ?? folder);
}

/**
 * Rewrites a path to start at the real path of its root, since the editor may have opened the folder through a
 * link. Links below the root are kept, so that callers can check where they lead.
 */
export function rebase(roots: string[], file: string): string {
  const inRoot = (candidate: string) => roots.some((root) => isInside(root, candidate));
  if (inRoot(file)) return path.resolve(file);
  for (const dir of ancestry(path.dirname(file))) {
    const real = realPath(dir);
    if (inRoot(real)) return path.join(real, path.relative(dir, file));
  }
  return file;
}

export const isHomeOrAbsolute = (entry: string): boolean => startsAtHome(entry) || path.isAbsolute(entry);

export const resolveEntry = (entry: string, folder: string, home: string): string =>
  path.resolve(folder, expandHome(entry, home));

/**
 * The entries of a list setting. Only `~` and absolute paths in the user's own settings are `trusted` to lead
 * outside the workspace, and they come first.
 */
export function entriesOf({ settings }: Scope, name: keyof ContextSettings["user"]) {
  const trusted = settings.user[name].filter(isHomeOrAbsolute);
  return [...new Set([...trusted, ...settings[name]])]
    .filter((entry) => entry.trim())
    .map((entry) => ({ entry, trusted: trusted.includes(entry) }));
}
