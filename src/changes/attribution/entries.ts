import { randomBytes } from "node:crypto";
import { ancestry } from "../../base/paths";
import type { Entry, Write } from "../history/entries";
import { labelOf, locate } from "../history/files";
import { addGap, type History } from "../history/history";
import { countLines } from "../history/sides";
import type { DiskChange } from "../snapshots/changes";
import type { Objects } from "../snapshots/objects";
import type { Head } from "../snapshots/repositories";
import type { LeftOut } from "../snapshots/tree";
import type { ToolRun } from "./runs";

/** A change that has been put down to a tool run. */
export interface Claimed extends DiskChange {
  run: Pick<ToolRun, "turn" | "by" | "roots">;
  unsure: string | undefined;
  head: Head | undefined;
}

const whyLeftOut: Record<LeftOut, string> = {
  ignored: "it is ignored",
  large: "it is larger than 10 MB",
  unreadable: "it could not be copied",
  overLimit: "the folder is too large to copy in full",
};

/** The log's entries for some changes, in their order. One that has no copy becomes a warning on its turn. */
export async function entriesFor(objects: Objects, folder: string, claimed: Claimed[]): Promise<Entry[]> {
  const writes: Write[] = [];
  const gaps = new Map<string, string[]>();
  for (const { run, unsure, head, leftOut, path, from, before, after } of claimed) {
    const { turn, by, roots } = run;
    if (leftOut) {
      gaps.set(turn, gaps.get(turn) ?? []);
      addGap(
        gaps.get(turn) ?? [],
        `${labelOf(folder, roots, path)} is not covered, because ${whyLeftOut[leftOut]}.`,
      );
      continue;
    }
    let write = writes.at(-1);
    if (
      write?.turn !== turn ||
      write.by !== by ||
      write.unsure !== unsure ||
      write.head?.folder !== head?.folder
    ) {
      writes.push(
        (write = {
          kind: "write",
          id: randomBytes(6).toString("base64url"),
          turn,
          by,
          unsure,
          head,
          changes: [],
        }),
      );
    }
    write.changes.push({ path, from, before, after, lines: await countLines(objects, { before, after }) });
  }
  return [
    ...writes,
    ...[...gaps].flatMap(([turn, reasons]) =>
      reasons.map((reason): Entry => ({ kind: "gap", turn, reason })),
    ),
  ];
}

/**
 * The entries for those of others' moves that take along or replace something that a turn has changed. `tree` is the
 * snapshot that they were found against, which may be older than another window's undo.
 */
export function entriesForMoves(history: History, changes: DiskChange[], tree: string | undefined): Entry[] {
  const since = history.loggedAt.get(tree ?? "") ?? history.seq;
  const moves = changes.flatMap(({ from: then, path }) => {
    if (!then) return [];
    const [from, latest] = [history.moves.follow(then, since), history.reversals.get(then)?.at(-1)];
    const wasDeletedByUndo = from === then && !!latest && latest.seq > since && latest.after === null;
    return from === path || wasDeletedByUndo ? [] : { kind: "moved" as const, from, path };
  });
  if (moves.length === 0) return [];
  const known = new Set(
    [...history.changes.values()].flatMap((change) => ancestry(locate(history.moves, change))),
  );
  return moves.filter(({ from, path }) => known.has(from) || known.has(path));
}
