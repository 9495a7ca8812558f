import { readFile } from "node:fs/promises";
import { applyPatch } from "diff";
import { decodeText } from "../../base/text";
import { type FileUpdate, hunksOf } from "../../protocol/items";

/** A file as it is, and as it would be if the change were approved. */
export async function proposedSides(update: FileUpdate): Promise<{ before: string; after: string }> {
  if (update.kind.type === "delete") return { before: update.diff, after: "" };
  const before = await readFile(update.path).then(
    (bytes) => decodeText(bytes)?.text ?? "",
    () => "",
  );
  if (update.kind.type === "add") return { before, after: update.diff };

  const hunks = hunksOf(update);
  const after = applyPatch(before, hunks);
  if (after !== false) return { before, after };
  // The file has changed since Codex read it, so the hunks alone say what is proposed.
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
