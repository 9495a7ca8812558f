import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { isInside } from "../../base/paths";
import type { Suggestion } from "../../messages/actions";
import type { Thread } from "../../threads";
import type { Session } from "../session";

const MAX_FILES = 30;

interface Match {
  file: string;
  kind: "file" | "folder";
}

/** The path that was typed, and once it has a folder in it, the entries of that folder that complete it. */
async function atTypedPath(folder: string, query: string): Promise<Match[]> {
  const typed = path.resolve(folder, query);
  const [, parent, start = ""] = /^(.*[\\/])(.*)$/.exec(query) ?? [];
  const dir = parent && path.resolve(folder, parent);
  const siblings = dir && isInside(folder, dir) ? await readdir(dir).catch(() => []) : [];
  const files = siblings.filter((name) => name.startsWith(start)).map((name) => path.join(dir ?? "", name));
  const matches = [typed, ...files.slice(0, MAX_FILES)]
    .filter((file) => file !== folder && isInside(folder, file))
    .map(async (file): Promise<Match[]> => {
      const stats = await stat(file).catch(() => undefined);
      return stats ? [{ file, kind: stats.isDirectory() ? "folder" : "file" }] : [];
    });
  return (await Promise.all(matches)).flat();
}

function hasInOrder(text: string, letters: string): boolean {
  let at = 0;
  for (const letter of letters) if (!(at = text.indexOf(letter, at) + 1)) return false;
  return true;
}

/**
 * Files and folders for `@`: the open ones until something is typed, then Codex's own fuzzy search. That skips what
 * Git ignores, so the open files and the typed path are matched here.
 */
export async function suggestFiles(
  { fileSearch, tasks }: Pick<Session, "fileSearch" | "tasks">,
  { checkout, status: { folders } }: Thread,
  query: string,
  openFiles: string[],
): Promise<Suggestion[]> {
  const nameOf = (file: string) => checkout.nameOf(file);
  const suggestions = (matches: Match[]): Suggestion[] =>
    [...new Map(matches.map((match) => [nameOf(match.file), match])).values()]
      .filter(({ file }) => !nameOf(file).split(/[\\/]/).includes(".git"))
      .slice(0, MAX_FILES)
      .map(({ file, kind }) => {
        const parent = nameOf(path.dirname(file));
        const [label, detail] = [path.basename(file), parent === "." ? "" : parent];
        return { kind, label, detail, name: nameOf(file), attach: { kind: "path", path: file } };
      });

  const open = openFiles
    .filter((file) => folders.some((folder) => isInside(folder, checkout.own(file))))
    .map((file): Match => ({ file, kind: "file" }));
  const search = fileSearch.find(folders, query);
  if (!query) {
    tasks.add(search);
    return suggestions(open);
  }

  const [found, ...typed] = await Promise.all([search, ...folders.map((each) => atTypedPath(each, query))]);
  const letters = query.toLowerCase();
  return suggestions([
    ...typed.flat(),
    ...open.filter(({ file }) => path.basename(file).toLowerCase().includes(letters)),
    ...found
      .filter((each) => each.path)
      .map((each): Match => ({
        file: path.join(each.root, each.path),
        kind: each.match_type === "directory" ? "folder" : "file",
      })),
    ...open.filter(({ file }) => hasInOrder(nameOf(file).toLowerCase(), letters)),
  ]);
}
