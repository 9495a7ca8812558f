import path from "node:path";
import { isInside } from "../../base/paths";

/** Some paths under a root, as a tree of names. A name with nothing under it stands for all that it holds. */
export type Selection = Map<string, Selection>;

export function select(root: string, files: Iterable<string>): Selection {
  const top: Selection = new Map();
  const inside = [...files].filter((file) => file !== root && isInside(root, file));
  // Longest first, so that a selected folder replaces the selected paths within it.
  for (const file of inside.sort((a, b) => b.length - a.length)) {
    let folder = top;
    for (const name of path.relative(root, file).split(path.sep)) {
      const within = folder.get(name) ?? new Map<string, Selection>();
      folder.set(name, within);
      folder = within;
    }
    folder.clear();
  }
  return top;
}
