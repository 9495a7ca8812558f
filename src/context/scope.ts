import { existsSync } from "node:fs";
import path from "node:path";
import type { Copies } from "../base/copies";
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
  copies: Copies;
}

/** A worktree has the settings of its workspace folder. */
export interface ScopeOptions {
  settings: (folder: string) => ContextSettings;
  copies: Copies;
}

export async function scopeOf(folder: string, options: ScopeOptions): Promise<Scope> {
  const { settings, copies } = options;
  const root = await findRoot(folder, [".git"]);
  const isExcluded = exclusionsOf(folder, options);
  return { folder, root, settings: settings(copies.inFolder(folder)), isExcluded, copies };
}

/** What is excluded in one checkout is so in all. */
export function exclusionsOf(folder: string, { settings, copies: { inFolder } }: ScopeOptions) {
  const isExcluded = excluder(inFolder(folder), settings(inFolder(folder)).exclude);
  return (file: string): boolean => isExcluded(inFolder(file));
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
