import path from "node:path";
import { displayPath, isInside } from "../base/paths";
import type { FileRecord, TurnRecord } from "./ledger";
import { diffLines, toRawText } from "./lines";
import { keepMine } from "./merge";
import type { Objects } from "./objects";
import { joinSteps, revertStep } from "./revert";
import type { ChangedFile, ChangeSummary } from "./types";
import { contentOf, type Step } from "./version";
import { yieldIfDue } from "./yieldIfDue";

/** Larger files are shown without line counts or marks, like binary ones. */
export const MAX_DIFF_BYTES = 1024 * 1024;

export function labelOf(folder: string, roots: string[], file: string): string {
  const root = isInside(folder, file) ? undefined : roots.find((each) => isInside(each, file));
  return displayPath(root ? path.dirname(root) : folder, file);
}

/** Combines steps into one. The user's edits between them go on both sides, so a diff shows only Codex's. */
export async function netStep(objects: Objects, steps: Step[]): Promise<Step> {
  const after = steps.at(-1)?.after ?? null;
  let before = after;
  for (const step of joinSteps(steps).reverse()) {
    const { version, conflict } = await revertStep(objects, step, before, keepMine);
    before = conflict ? step.before : version;
  }
  return { before, after };
}

export async function countLines(objects: Objects, steps: Step[]): Promise<FileRecord["lines"]> {
  const linesOf = async (hash: string | undefined) => {
    const bytes = hash ? await objects.get(hash) : Buffer.alloc(0);
    return bytes.length > MAX_DIFF_BYTES ? undefined : toRawText(bytes)?.lines;
  };
  const { before, after } = await netStep(objects, steps);
  const [old, now] = await Promise.all([linesOf(contentOf(before)), linesOf(contentOf(after))]);
  await yieldIfDue();
  if (!old || !now) return null;
  return diffLines(old, now).reduce<[number, number]>(
    ([added, removed], { start, end, length }) => [added + length, removed + end - start],
    [0, 0],
  );
}

/** One file's changes over one turn or several. */
export interface FileChange {
  path: string;
  steps: Step[];
  /** Undefined if the change spans several turns or a move, so that the lines have yet to be counted. */
  lines: FileRecord["lines"] | undefined;
  movedFrom?: string;
}

const first = ({ steps }: Pick<FileChange, "steps">) => contentOf(steps[0]?.before ?? null);
const last = ({ steps }: Pick<FileChange, "steps">) => contentOf(steps.at(-1)?.after ?? null);
export const isListed = (file: Pick<FileChange, "steps">): boolean =>
  (first(file) ?? last(file)) !== undefined;

/** Maps each moved file's new path to its old one. A move is named by a patch, or found by equal content. */
export function movesOf(files: Pick<FileChange, "path" | "steps">[], patched: Record<string, string>) {
  const gone = new Map(
    files.filter((file) => first(file) && !last(file)).map((file) => [file.path, first(file)]),
  );
  const byContent = new Map([...gone].map(([file, hash]) => [hash, file]));
  const moves = new Map<string, string>();
  for (const file of files.filter((each) => !first(each) && last(each))) {
    const from = patched[file.path] ?? byContent.get(last(file));
    if (from && gone.delete(from)) moves.set(file.path, from);
  }
  return moves;
}

export function stateOf(turns: TurnRecord[]): ChangeSummary["state"] {
  const files = turns.flatMap((turn) => turn.files).filter(isListed);
  if (!files.some(({ undone, undoneInPart }) => undone ?? undoneInPart)) return "applied";
  return files.every(({ undone }) => undone) ? "undone" : "partlyUndone";
}

/** The files to show for some turns. Undone turns are left out, unless all of the turns are undone. */
export function fileChanges(turns: TurnRecord[]): FileChange[] {
  const standing = turns.filter((turn) => stateOf([turn]) !== "undone" && turn.files.some(isListed));
  const shown = standing.length > 0 ? standing : turns;
  const byPath = new Map<string, FileChange>();
  for (const { path, steps, lines } of shown.flatMap((turn) => turn.files)) {
    const earlier = byPath.get(path)?.steps;
    byPath.set(
      path,
      earlier ? { path, steps: joinSteps([...earlier, ...steps]), lines: undefined } : { path, steps, lines },
    );
  }
  const patched = Object.fromEntries(shown.flatMap(({ moves }) => Object.entries(moves)));
  for (const [to, from] of movesOf([...byPath.values()], patched)) {
    const step = {
      before: byPath.get(from)?.steps[0]?.before ?? null,
      after: byPath.get(to)?.steps.at(-1)?.after ?? null,
    };
    const lines: FileChange["lines"] = contentOf(step.before) === contentOf(step.after) ? [0, 0] : undefined;
    byPath.set(to, { path: to, steps: [step], lines, movedFrom: from });
    byPath.delete(from);
  }
  return [...byPath.values()].filter(isListed).sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function kindOf(change: FileChange): ChangedFile["kind"] {
  if (change.movedFrom) return "renamed";
  if (!first(change)) return "added";
  return last(change) ? "modified" : "deleted";
}
