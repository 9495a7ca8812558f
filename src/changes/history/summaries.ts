import type { Objects } from "../snapshots/objects";
import { contentOf } from "../snapshots/version";
import type { ChangeSummary, FileSummary } from "../types";
import { isListed } from "./entries";
import { byFile, editsOf, isMovedFolder, labelOf, toolsOf } from "./files";
import { type Change, type History, isUndone, type Turn } from "./history";
import { changesIn, type ListedFile, listFiles } from "./listing";
import { countLines, type Lines } from "./sides";

const LISTED_FILES = 100;
const LISTED_TOOLS = 3;
const LISTED_GAPS = 10;

/** An unsure change counts as Codex's once the user has had it undone. */
export const isClaimed = ({ unsure, undos }: Change): boolean => !unsure || undos.length > 0;

function stateOf(changes: Change[]): ChangeSummary["state"] {
  const listed = changes.filter(isListed);
  if (!listed.some(({ undos }) => undos.length > 0)) return "applied";
  return listed.every(isUndone) ? "undone" : "partlyUndone";
}

function kindOf({ movedFrom, before, after }: ListedFile): FileSummary["kind"] {
  if (movedFrom && after) return "renamed";
  if (!contentOf(before)) return "added";
  return contentOf(after) ? "modified" : "deleted";
}

/** Works out what the panel shows of some turns. */
export class Summarizer {
  /** The line counts of what several changes add up to, by the two versions. */
  private readonly counts = new Map<string, Lines>();

  constructor(
    private readonly folder: string,
    private readonly objects: Objects,
  ) {}

  async summarize(history: History, turns: Turn[]): Promise<ChangeSummary | undefined> {
    const changes = changesIn(turns);
    const claimed = changes.filter(isClaimed);
    const roots = [...new Set(turns.flatMap((turn) => turn.roots))];
    const describe = async (some: Change[]) =>
      this.describe(await listFiles(this.objects, history, some), roots);
    const [files, unsure] = [
      await describe(claimed),
      await describe(changes.filter((change) => !isClaimed(change))),
    ];
    const gaps = [...new Set(turns.flatMap((turn) => turn.gaps))].slice(0, LISTED_GAPS);
    const expired = turns.length === 1 ? turns[0]?.expired : undefined;
    const state = expired ? "expired" : stateOf(claimed);
    if (files.count + unsure.count + gaps.length === 0 && !expired) return undefined;
    const undone = state === "partlyUndone" ? byFile(history.moves, claimed) : [];
    return {
      files: files.listed,
      fileCount: expired ?? files.count,
      undoneCount: undone.filter((file) => file.changes.every(isUndone)).length,
      added: files.added,
      removed: files.removed,
      unsure: unsure.listed,
      unsureCount: unsure.count,
      state,
      gaps,
    };
  }

  async describe(files: ListedFile[], roots: string[]) {
    const total = { listed: [] as FileSummary[], count: files.length, added: 0, removed: 0 };
    for (const file of files) {
      const lines = await this.linesOf(file);
      const [added, removed] = lines ?? [0, 0];
      total.added += added;
      total.removed += removed;
      if (total.listed.length === LISTED_FILES) continue;
      const label = (each: string) => labelOf(this.folder, roots, each) + (isMovedFolder(file) ? "/" : "");
      const reason = file.changes.find((change) => !isClaimed(change))?.unsure;
      total.listed.push({
        path: file.path,
        label: label(file.path),
        kind: kindOf(file),
        ...(file.movedFrom && { renamedFrom: label(file.movedFrom) }),
        added,
        removed,
        by: toolsOf(file).slice(-LISTED_TOOLS),
        ...(reason && { reason }),
      });
    }
    return total;
  }

  private async linesOf(file: ListedFile): Promise<Lines> {
    const same = editsOf(file).find(({ before, after }) => before === file.before && after === file.after);
    if (same) return same.lines;
    const key = [file.before, file.after].join();
    if (!this.counts.has(key)) this.counts.set(key, await countLines(this.objects, file));
    return this.counts.get(key) ?? null;
  }
}
