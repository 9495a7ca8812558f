import * as z from "zod";
import { anchor } from "../../changes";
import { attachmentKinds, type Chip } from "../../messages/chips";

const SHOWN_REMARK_CHARS = 300;

export const attachment = z.object({
  id: z.string(),
  kind: z.enum(attachmentKinds),
  label: z.string(),
  /** A file or folder is read when the message is sent, so that it goes as it is then. */
  path: z.string().optional(),
  /** What was attached as it was at the time, such as a selection. */
  text: z.string().optional(),
  /** What a comment says about the lines in `text`. */
  remark: z.string().optional(),
  /** Finds a comment's lines in the file as it is now. */
  anchor: anchor.optional(),
  /** The URI of the document that a comment was written in, if that is another version of the file. */
  writtenIn: z.string().optional(),
  /** It was taken from another checkout, though a message that comes back has only the thread's own `path`. */
  otherCopy: z.boolean().optional(),
});
export type Attachment = z.infer<typeof attachment>;

/** What follows the file in a label: a cell or a symbol, and lines. */
const WITHIN_FILE = /(#[\w-]+)?(:[\d,:…-]+)?$/;

export const fileIn = (label: string): string => label.replace(WITHIN_FILE, "");
export const namesLines = (label: string): boolean => !!WITHIN_FILE.exec(label)?.[2];

function linkOf({ kind, label, path }: Omit<Attachment, "id">): string | undefined {
  if (kind === "image") return path;
  // Of several selections, the first.
  if (kind === "editor") return label.replace(/(?<=:[\d-]+),[\d,…-]+$/, "");
  return kind === "file" || kind === "selection" || kind === "comment" ? label : undefined;
}

function remarkOn({ kind, label, text, remark }: Omit<Attachment, "id">): string | undefined {
  if (kind === "terminal" || kind === "debugger") return text?.trimStart().split("\n", 1)[0];
  return kind === "editor" && text === undefined && namesLines(label) ? "line numbers only" : remark;
}

export function chipOf(attached: Omit<Attachment, "id">): Chip {
  const remark = remarkOn(attached)?.slice(0, SHOWN_REMARK_CHARS);
  return { kind: attached.kind, label: attached.label, link: linkOf(attached), ...(remark && { remark }) };
}
