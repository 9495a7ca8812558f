import { readFile } from "node:fs/promises";
import { applyPatch, parsePatch, type StructuredPatch } from "diff";
import { isTooLargeToCopy } from "../../changes";
import { BOM, type TextCodec } from "../../context";
import { isCut } from "../../protocol/cut";
import { type FileUpdate, hunksOf } from "../../protocol/items";
import { TOO_LARGE } from "../transcript/fileDiffs";

/** Empty for a missing or binary file, and undefined for one that is too large to compare. */
async function currentText(file: string, textCodec: TextCodec): Promise<string | undefined> {
  if (isTooLargeToCopy(file)) return undefined;
  return readFile(file)
    .then((bytes) => textCodec.decode(bytes, file))
    .catch(() => "");
}

/** Undefined for a diff that was cut short, or whose line numbers and counts make no sense. */
function patchOf(update: FileUpdate): StructuredPatch | undefined {
  try {
    const [patch] = isCut(update.diff) ? [] : parsePatch(hunksOf(update));
    return patch?.hunks.every(({ oldStart }) => oldStart > 0) ? patch : undefined;
  } catch {
    return undefined;
  }
}

/** The editor's text has no BOM, while to Codex that is the first character of the first line. */
function patched(text: string, patch: StructuredPatch): string | undefined {
  for (const start of ["", BOM]) {
    const result = applyPatch(start + text, patch);
    if (result !== false) return result.startsWith(BOM) ? result.slice(1) : result;
  }
  return undefined;
}

/** A file as it is, and as it would be if the change were approved. */
export async function proposedSides(
  update: FileUpdate,
  textCodec: TextCodec,
): Promise<{ before: string; after: string }> {
  // Show nothing of a diff that was cut short, or the user would take its start for the whole change.
  const cut = isCut(update.diff);
  const content = cut ? TOO_LARGE : update.diff;
  if (update.kind.type === "delete") return { before: content, after: "" };
  const before = await currentText(update.path, textCodec);
  if (update.kind.type === "add") return { before: before ?? TOO_LARGE, after: content };
  if (cut) return { before: TOO_LARGE, after: TOO_LARGE };

  const patch = patchOf(update);
  if (!patch) return { before: "", after: hunksOf(update) };
  const after = before === undefined ? undefined : patched(before, patch);
  if (before !== undefined && after !== undefined) return { before, after };
  // The file is too large or has changed since Codex read it, so the hunks alone say what is proposed.
  const side = (without: string) =>
    patch.hunks
      .flatMap(({ oldStart, newStart, lines }) => [
        `@@ -${oldStart} +${newStart} @@\n`,
        ...lines.filter((line) => !line.startsWith(without)).map((line) => `${line.replace(/^[-+ ]/, "")}\n`),
      ])
      .join("");
  return { before: side("+"), after: side("-") };
}

/** The first and last line, from 0, of each hunk's change in the file as it is. */
export function changedLines(update: FileUpdate): [number, number][] {
  const patch = update.kind.type === "update" ? patchOf(update) : undefined;
  if (!patch) return [[0, 0]];
  return patch.hunks.map(({ oldStart, lines }) => {
    const lineAt = (index: number) =>
      oldStart - 1 + lines.slice(0, index).filter((line) => /^[- ]/.test(line)).length;
    const first = lines.findIndex((line) => /^[-+]/.test(line));
    const lastRemoved = lines.findLastIndex((line) => line.startsWith("-"));
    return [lineAt(first), lineAt(Math.max(first, lastRemoved))];
  });
}
