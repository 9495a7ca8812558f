import path from "node:path";
import { displayPath, isInside } from "../../base/paths";
import type { Suggestion } from "../../messages/actions";
import type { Thread } from "../../threads";
import type { Session } from "../session";

const MAX_FILES = 30;

/** Files and folders for `@`: the open ones until something is typed, then Codex's own fuzzy search. */
export async function suggestFiles(
  { fileSearch, tasks }: Pick<Session, "fileSearch" | "tasks">,
  { checkout, status: { folders } }: Thread,
  query: string,
  open: string[],
): Promise<Suggestion[]> {
  const suggestion = (file: string, kind: "file" | "folder"): Suggestion => {
    const parent = displayPath(checkout.root, path.dirname(file));
    return { kind, label: path.basename(file), detail: parent === "." ? "" : parent, value: file };
  };
  const search = fileSearch.find(folders, query);
  if (!query) {
    tasks.add(search);
    const ours = [...new Set(open)].filter((file) => folders.some((folder) => isInside(folder, file)));
    return ours.slice(0, MAX_FILES).map((file) => suggestion(file, "file"));
  }

  return (await search)
    .filter((file) => file.path && !file.path.split(/[\\/]/).includes(".git"))
    .slice(0, MAX_FILES)
    .map((file) =>
      suggestion(path.join(file.root, file.path), file.match_type === "directory" ? "folder" : "file"),
    );
}
