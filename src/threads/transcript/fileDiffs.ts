import { displayPath } from "../../base/paths";
import type { FileDiff } from "../../messages/rows";
import { type FileUpdate, hunksOf } from "../../protocol/items";

const MAX_DIFF_CHARS = 20_000;
const MAX_ITEM_CHARS = 200_000;

/** Codex sends hunks for an update, but the bare content of a file that is added or deleted. */
function diffLines({ kind, diff }: FileUpdate): string[] {
  const lines = diff ? diff.replace(/\n$/, "").split("\n") : [];
  if (kind.type === "add") return lines.map((line) => `+${line}`);
  if (kind.type === "delete") return lines.map((line) => `-${line}`);
  return hunksOf({ kind, diff }).replace(/\n$/, "").split("\n");
}

export function fileDiffs(updates: FileUpdate[], folder: string): FileDiff[] {
  const share = Math.min(MAX_DIFF_CHARS, MAX_ITEM_CHARS / updates.length);
  return updates.map((update) => {
    const { type, move_path: movedTo } = update.kind;
    const lines = diffLines(update);
    const diff = lines.join("\n");
    return {
      path: update.path,
      label: displayPath(folder, update.path),
      change: type === "add" || type === "delete" ? type : "update",
      movedTo: movedTo ? displayPath(folder, movedTo) : undefined,
      added: lines.filter((line) => line.startsWith("+")).length,
      removed: lines.filter((line) => line.startsWith("-")).length,
      diff: diff.slice(0, share),
      clipped: diff.length > share,
    };
  });
}
