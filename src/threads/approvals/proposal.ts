import { readFile } from "node:fs/promises";
import { applyPatch } from "diff";
import { decodeText } from "../../base/text";
import { isTooLargeToCopy } from "../../changes";
import { isCut } from "../../protocol/cut";
import { type FileUpdate, hunksOf } from "../../protocol/items";
import { TOO_LARGE } from "../transcript/fileDiffs";

/** Undefined for a file that is too large to compare. */
async function currentText(file: string): Promise<string | undefined> {
  if (isTooLargeToCopy(file)) return undefined;
  return readFile(file).then(
    (bytes) => decodeText(bytes)?.text ?? "",
    () => "",
  );
}

/** A file as it is, and as it would be if the change were approved. */
export async function proposedSides(update: FileUpdate): Promise<{ before: string; after: string }> {
  // The start of a cut text would pass for all of it.
  const cut = isCut(update.diff);
  const content = cut ? TOO_LARGE : update.diff;
  if (update.kind.type === "delete") return { before: content, after: "" };
  const before = await currentText(update.path);
  if (update.kind.type === "add") return { before: before ?? TOO_LARGE, after: content };
  if (cut) return { before: TOO_LARGE, after: TOO_LARGE };

  const hunks = hunksOf(update);
  const after = before !== undefined && applyPatch(before, hunks);
  if (before !== undefined && after !== false) return { before, after };
  // The file is too large or has changed since Codex read it, so the hunks alone say what is proposed.
  const side = (without: string) =>
    hunks
      .split("\n")
      .filter((line) => !line.startsWith(without))
      .map((line) => line.replace(/^[-+ ]/, ""))
      .join("\n");
  return { before: side("+"), after: side("-") };
}

/** The first and last line, from 0, of each hunk's change in the file as it is. */
export function changedLines(update: FileUpdate): [number, number][] {
  if (update.kind.type !== "update") return [[0, 0]];
  const spans: [number, number][] = [];
  let line = 0;
  let span: [number, number] | undefined;
  for (const text of hunksOf(update).split("\n")) {
    const start = /^@@ -(\d+)/.exec(text)?.[1];
    if (start) [line, span] = [Math.max(0, Number(start) - 1), undefined];
    if (/^[-+]/.test(text) && !span) spans.push((span = [line, line]));
    if (text.startsWith("-") && span) span[1] = line;
    if (/^[- ]/.test(text)) line++;
  }
  return spans;
}
