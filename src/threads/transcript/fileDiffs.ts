import { displayPath } from "../../base/paths";
import type { FileDiff } from "../../messages/rows";
import { isCut } from "../../protocol/cut";
import { type FileUpdate, hunksOf } from "../../protocol/items";

const MAX_DIFF_CHARS = 20_000;
const MAX_ITEM_CHARS = 200_000;

export const TOO_LARGE = "[The content is too large to show.]";

/** Codex sends hunks for an update, but the bare content of a file that is added or deleted. */
function diffLines({ kind, diff }: FileUpdate): string[] {
  const lines = diff ? diff.replace(/\n$/, "").split("\n") : [];
  if (kind.type === "add") return lines.map((line) => `+${line}`);
  if (kind.type === "delete") return lines.map((line) => `-${line}`);
  return hunksOf({ kind, diff }).replace(/\n$/, "").split("\n");
}

function contentOf(update: FileUpdate, share: number) {
  if (isCut(update.diff)) return { added: 0, removed: 0, diff: TOO_LARGE, clipped: false, tooLarge: true };
  const lines = diffLines(update);
  const diff = lines.join("\n");
  return {
    added: lines.filter((line) => line.startsWith("+")).length,
    removed: lines.filter((line) => line.startsWith("-")).length,
    diff: diff.slice(0, share),
    clipped: diff.length > share,
  };
}

export function fileDiffs(updates: FileUpdate[], folder: string): FileDiff[] {
  const share = Math.min(MAX_DIFF_CHARS, MAX_ITEM_CHARS / updates.length);
  return updates.map((update) => {
    const { type, move_path: movedTo } = update.kind;
    return {
      path: update.path,
      label: displayPath(folder, update.path),
      change: type === "add" || type === "delete" ? type : "update",
      movedTo: movedTo ? displayPath(folder, movedTo) : undefined,
      ...contentOf(update, share),
    };
  });
}
