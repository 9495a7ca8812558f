import { realpath, stat } from "node:fs/promises";
import path from "node:path";
import picomatch from "picomatch";
import { displayPath, isInside } from "../files/paths";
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

/** The folder and all above it, outermost first. */
function ancestry(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [...ancestry(parent), folder];
}

export const foldersBetween = (root: string, folder: string): string[] =>
  ancestry(folder).filter((dir) => isInside(root, dir));

export async function findRoot(folder: string, markers: string[]): Promise<string> {
  const dirs = ancestry(folder);
  const marked = await Promise.all(
    dirs.map((dir) => Promise.any(markers.map((name) => stat(path.join(dir, name)))).catch(() => undefined)),
  );
  return dirs.findLast((_, index) => marked[index]) ?? folder;
}

/** The real path, or for a file that does not exist the one that it would have. */
export async function resolveLinks(file: string): Promise<string> {
  const parent = path.dirname(file);
  return realpath(file).catch(async () =>
    parent === file ? file : path.join(await resolveLinks(parent), path.basename(file)),
  );
}

/** Undoes the links by which the editor reached a root, and keeps those below it for checking. */
export async function rebase(roots: string[], file: string): Promise<string> {
  const inRoot = (candidate: string) => roots.some((root) => isInside(root, candidate));
  if (inRoot(file)) return path.resolve(file);
  for (const dir of ancestry(path.dirname(file))) {
    const real = await resolveLinks(dir);
    if (inRoot(real)) return path.join(real, path.relative(dir, file));
  }
  return file;
}

export const isHomeOrAbsolute = (entry: string): boolean =>
  /^~($|[\\/])/.test(entry) || path.isAbsolute(entry);

export const resolveEntry = (entry: string, folder: string, home: string): string =>
  /^~($|[\\/])/.test(entry) ? path.join(home, entry.slice(1)) : path.resolve(folder, entry);

/** The entries of a list setting, the user's own `~` and absolute ones first. Only those are `trusted`. */
export function entriesOf({ settings }: Scope, name: keyof ContextSettings["user"]) {
  const trusted = settings.user[name].filter(isHomeOrAbsolute);
  return [...new Set([...trusted, ...settings[name]])]
    .filter((entry) => entry.trim())
    .map((entry) => ({ entry, trusted: trusted.includes(entry) }));
}

export function globMatcher(globs: string[]): (relativePath: string) => boolean {
  const options = { dot: true, nocase: process.platform !== "linux", nonegate: true };
  const matches = picomatch(
    globs.map((glob) => glob.normalize()),
    options,
  );
  return (relativePath) => matches(relativePath.normalize());
}

const excluders = new Map<string, (relativePath: string) => boolean>();

/** As in `.gitignore`, a bare name matches at any depth, and a folder takes its contents with it. */
export function excluder(folder: string, exclude: string[]): (file: string) => boolean {
  const key = exclude.join("\n");
  const matches = excluders.get(key) ?? globMatcher(exclude.flatMap(excludeGlobs));
  excluders.set(key, matches);
  return (file) => matches(displayPath(folder, file).replaceAll(path.sep, "/").replace(/^\/+/, ""));
}

function excludeGlobs(pattern: string): string[] {
  const bare = pattern.trim().replace(/\/+$/, "");
  if (!bare) return [];
  const glob = bare.includes("/") ? bare.replace(/^\.?\//, "") : `**/${bare}`;
  return [glob, `${glob}/**`];
}
