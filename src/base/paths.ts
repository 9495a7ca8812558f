import { realpathSync } from "node:fs";
import path from "node:path";

/** True for the root itself too. Compares text only: resolve links first. */
export function isInside(root: string, file: string): boolean {
  const relative = path.relative(root, file);
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** A path as people and models read it: relative to the root where it is inside, with forward slashes. */
export function displayPath(root: string, file: string): string {
  return isInside(root, file) ? path.relative(root, file).split(path.sep).join("/") || "." : file;
}

/** Resolves the links in a path, even if its last parts do not exist. */
export function realPath(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return path.dirname(file) === file ? file : realLocation(file);
  }
}

/** Resolves the links in a path's folders, but not the last part if that is a link. */
export const realLocation = (file: string): string =>
  path.join(realPath(path.dirname(file)), path.basename(file));

export const startsAtHome = (file: string): boolean => /^~($|[\\/])/.test(file);

export const expandHome = (file: string, home: string): string =>
  startsAtHome(file) ? path.join(home, file.slice(1)) : file;

/** The path and all above it, outermost first. */
export function ancestry(file: string): string[] {
  const parent = path.dirname(file);
  return parent === file ? [file] : [...ancestry(parent), file];
}

/** Compares paths as the system does. On Windows that ignores case and the `\\?\` prefix. */
export const isSamePath = (a: string, b: string): boolean =>
  path.relative(path.toNamespacedPath(a), path.toNamespacedPath(b)) === "";
