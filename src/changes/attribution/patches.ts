import path from "node:path";
import { realLocation, realPath } from "../../base/paths";
import type { FileUpdate } from "../../protocol/items";
import { Paths, type ToolRun } from "./runs";

type Target = Pick<FileUpdate, "path" | "kind">;

/** Codex ignores white space around a heading, but not between its colon and the name. */
const HEADING = /^(\p{White_Space}*)\*\*\* (Add File|Delete File|Update File|Move to): (.*\P{White_Space})/su;

/** The files that the text of a patch names. */
export function targetsIn(patch: string, cwd: string): Target[] {
  const targets: Target[] = [];
  for (const line of patch.split("\n")) {
    const [, indent, heading, name] = HEADING.exec(line) ?? [];
    const last = targets.at(-1);
    // Within an update, an indented line is context from the file, whatever it looks like.
    if (!name || (indent && last?.kind.type === "update")) continue;
    const file = path.resolve(cwd, name);
    if (heading !== "Move to") {
      const type = heading === "Add File" ? "add" : heading === "Delete File" ? "delete" : "update";
      targets.push({ path: file, kind: { type } });
    } else if (last) last.kind.move_path = file;
  }
  return targets;
}

export const patchedFiles = (patch: string, cwd: string): string[] =>
  targetsIn(patch, cwd).flatMap(({ path: file, kind }) => [file, kind.move_path ?? []].flat());

/** The paths that a patch touches. It writes to a link's target, but deletes or moves the link itself. */
export function patchedPaths({ path: file, kind }: Target): [source: string, destination?: string] {
  const itself = realLocation(file);
  if (kind.move_path) return [itself, realPath(kind.move_path)];
  return [kind.type === "delete" ? itself : realPath(file)];
}

export function reachOfPatch(targets: Target[]): Required<Pick<ToolRun, "paths" | "moves">> {
  const touched = targets.map(patchedPaths);
  return {
    paths: new Paths(touched.flat().filter((each) => each !== undefined)),
    moves: new Map(touched.flatMap(([from, to]) => (to ? [[to, from]] : []))),
  };
}
