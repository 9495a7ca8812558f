import * as z from "zod";
import { displayPath } from "../../base/paths";
import { locateAnchor, splitLines } from "../../changes";
import { wrapUntrusted } from "../../context";
import { placeLabel } from "../../messages/links";
import type { Attachment } from "./attachment";

// These words are stored in threads, where a comment is read back by them.
const REMARK = "The user's remark on these lines: ";
const SENT = new RegExp(`^${REMARK}(".*")\\n.*\\n<untrusted_(\\w+) .*\\n([^]*?)\\n</untrusted_\\2>`);

const trimmed = (code: string) =>
  splitLines(code)
    .map((line) => line.trim())
    .join("\n");

/**
 * A comment as the model gets it, with its place and code as they are in the file's present text. The remark is the
 * user's own instruction, so only the code is wrapped as data.
 */
export function commentContent(
  { label, path = "", text: written = "", remark = "", anchor }: Attachment,
  root: string,
  now: { text: string; unsaved: boolean } | undefined,
): { label: string; content: string } {
  // A regular expression takes these two for line breaks.
  const lead = REMARK + JSON.stringify(remark.replace(/[\u2028\u2029]/g, "\n"));
  const asWritten = (intro: string) => [intro, wrapUntrusted(label, written)];
  if (!anchor || !now) {
    const parts = asWritten("The lines when the remark was written, which may have changed since:");
    return { label, content: [lead, ...parts].join("\n") };
  }

  const lines = locateAnchor(anchor, now.text);
  const place = placeLabel(displayPath(root, path), lines);
  const code = splitLines(now.text)
    .slice(...lines)
    .join("")
    .replace(/\r?\n$/, "");
  const present = [
    now.unsaved ? "The lines now, with unsaved edits:" : "The lines now:",
    wrapUntrusted(place, code),
  ];
  const parts =
    trimmed(code) === trimmed(written)
      ? present
      : lines[0] === lines[1]
        ? asWritten("The lines are no longer in the file. They were just before that place, and read:")
        : [...asWritten("The remark was written on another version of the lines:"), ...present];
  return { label: place, content: [lead, ...parts].join("\n") };
}

/** Reads the remark and the first code back from what `commentContent` wrote. */
export function readComment(content: string): Pick<Attachment, "remark" | "text"> {
  const [, quoted = '""', , text = ""] = SENT.exec(content) ?? [];
  return { remark: z.string().parse(JSON.parse(quoted)), text };
}
