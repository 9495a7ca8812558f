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
