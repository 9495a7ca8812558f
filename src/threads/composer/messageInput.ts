import { randomUUID } from "node:crypto";
import path from "node:path";
import * as z from "zod";
import { wrapUntrusted } from "../../context";
import { attachmentKinds, type Chip } from "../../messages/chips";
import { type Trigger, trigger } from "../../messages/triggers";
import { withoutBackticks } from "../../messages/words";
import type { ItemOf } from "../../protocol/items";
import type { UserInput } from "../../protocol/threads";
import { type Attachment, chipOf, fileIn, namesLines } from "./attachment";
import { readComment } from "./comments";
import { FROM_OTHER_COPY } from "./otherCopy";

// These headings tell what the user typed from what went with it. They are stored in threads, so they cannot change.
const NOTE = "\n\nNote from the editor:\n";
const ATTACHED = /^\n\nAttached (\w+) ("(?:[^"\\\n]|\\.)*"):\n/;
const SENT_BY = `${NOTE}The user set this message up earlier, and may be away. It was sent by: `;
const BEFORE_HEADING = /(?=\n\n(?:Attached \w+ "|Note from the editor:\n))/;
const WRAPPED = /^(?:.*\n)??<untrusted_(\w+) .*\n([^]*)\n<\/untrusted_\1>/;
/** Codex's preview of a message that has only images. */
const IMAGE_PREVIEW = "[Image]";

export const textInput = (text: string): UserInput => ({ type: "text", text, text_elements: [] });

export const noteInput = (text: string) => textInput(NOTE + text);

export const triggerInput = (sentBy: Trigger) => textInput(SENT_BY + JSON.stringify(sentBy));

export function triggerIn(content: ItemOf<"userMessage">["content"]): Trigger | undefined {
  const note = content.find(({ text }) => text?.startsWith(SENT_BY))?.text;
  try {
    return note ? trigger.parse(JSON.parse(note.slice(SENT_BY.length))) : undefined;
  } catch {
    return undefined;
  }
}

function editorBody(label: string, selected: string): string {
  if (selected) return `The user has this selected in the editor:\n${wrapUntrusted(label, selected)}`;
  return namesLines(label)
    ? "The user has these lines selected in the editor. Their text is in the file."
    : "The user has this open in the editor, with nothing selected. It may have no bearing on the message.";
}

/** A comment's content has its code wrapped already. `note` is our own word on the attachment. */
export function attachmentInput({ kind, label }: Attachment, content: string, note?: string): UserInput {
  const body =
    kind === "comment"
      ? content
      : kind === "editor"
        ? editorBody(label, content)
        : wrapUntrusted(label, content);
  return textInput(`\n\nAttached ${kind} ${JSON.stringify(label)}:\n${body}${note ? `\n${note}` : ""}`);
}

function unwrap(body: string): { digest?: string; text?: string } {
  const [, digest, text] = WRAPPED.exec(body) ?? [];
  return { digest, text };
}

function readChip(text: string): Chip | undefined {
  const [, name, quoted = ""] = ATTACHED.exec(text) ?? [];
  const kind = attachmentKinds.find((each) => each === name);
  if (!kind) return undefined;
  try {
    const [label, body] = [z.string().parse(JSON.parse(quoted)), text.replace(ATTACHED, "")];
    if (kind === "comment") return chipOf({ kind, label, ...readComment(body) });
    const { digest, text: content } = unwrap(body);
    const isSelected = kind === "selection" || kind === "editor";
    return { ...chipOf({ kind, label, text: content }), ...(isSelected && digest && { digest }) };
  } catch {
    return undefined;
  }
}

/** Turns a stored message back into what the user typed and what they attached. */
export function readMessage(content: ItemOf<"userMessage">["content"]): { text: string; chips: Chip[] } {
  const texts: string[] = [];
  const chips: Chip[] = [];
  for (const { type, text, path: file } of content) {
    if (type === "localImage" || type === "image") {
      chips.push({ kind: "image", label: file ? path.basename(file) : "Image", link: file ?? undefined });
    } else if (text && !text.startsWith(NOTE)) {
      const chip = readChip(text);
      if (chip) chips.push(chip);
      else texts.push(text);
    }
  }
  return { text: texts.join("\n"), chips };
}

/** The attachments of a stored message, to send it again. Files and the like will be read afresh. */
export function attachmentsIn(content: ItemOf<"userMessage">["content"], folder: string): Attachment[] {
  return content.flatMap((input) => {
    const [chip] = readMessage([input]).chips;
    if (!chip || input.type === "image") return [];
    const { kind, label } = chip;
    const attachment = { id: randomUUID(), kind, label };
    if (kind === "image") return { ...attachment, path: chip.link };
    const body = input.text?.replace(ATTACHED, "") ?? "";
    const otherCopy = body.replace(WRAPPED, "").includes(FROM_OTHER_COPY) && { otherCopy: true };
    if (kind === "file" || kind === "folder") {
      return { ...attachment, path: path.resolve(folder, label), ...otherCopy };
    }
    const file = path.resolve(folder, fileIn(label));
    if (kind === "comment") return { ...attachment, ...readComment(body), path: file };
    const isSelected = kind === "selection" || kind === "editor";
    return { ...attachment, text: unwrap(body).text, ...(isSelected && { path: file, ...otherCopy }) };
  });
}

/** In a preview and in a legacy thread, Codex runs a message and what went with it together. */
function firstInputOf(joined: string): { text: string; chips: Chip[] } {
  // It may have trimmed the blank line that a heading begins with.
  const [first = ""] = `\n\n${joined.trimStart()}`.split(BEFORE_HEADING, 1);
  return readMessage([textInput(first)]);
}

/** What the user typed, however the message was stored. */
export function typedIn(content: ItemOf<"userMessage">["content"]): string {
  return firstInputOf(readMessage(content).text).text.trim();
}

/** The first line that was typed, apart from a code fence, or else the name of what was attached. */
export function titleFrom(preview: string): string {
  if (preview === IMAGE_PREVIEW) return "Image";
  const { text, chips } = firstInputOf(preview.slice(0, 2000));
  const line = text.split("\n").find((each) => !/^\s*(```+[\w+#-]*)?\s*$/.test(each)) ?? text;
  return (chips[0]?.label.split("\n")[0] ?? withoutBackticks(line)).trim().slice(0, 120);
}
