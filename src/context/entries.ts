import { quote } from "../base/quote";
import type { AdditionalContext } from "../protocol/threads";
import { digest, wrapUntrusted } from "./prompt";

/** Codex drops the middle of a value past about 40,000 bytes. */
const MAX_PART_BYTES = 32_000;

/** One text for `additionalContext`. Its `name` decides its keys, so a new text replaces the old. */
export interface Passage {
  group: "file" | "note" | "skill";
  name: string;
  heading: string;
  text?: string;
  untrusted?: boolean;
}

/** Codex stores these keys in its threads, so a new scheme would leave old texts unreplaced. See docs/internals.md. */
function keyOf({ group, name }: Passage, part: number): string {
  const slug = name
    .replace(/[^A-Za-z0-9]+/g, "_")
    .slice(-32)
    .replace(/^_|_$/g, "");
  return [group, slug, digest(name).slice(0, 8), String(part).padStart(3, "0")].filter(Boolean).join("_");
}

export function entriesFor(passage: Passage): AdditionalContext {
  const { name, heading, text, untrusted } = passage;
  if (text === undefined) return { [keyOf(passage, 1)]: { kind: "application", value: heading } };
  const parts = split(text);
  // With the version in every part, Codex sends all of them again when one changes.
  const version = parts.length > 1 && digest(text).slice(0, 8);
  return Object.fromEntries(
    parts.map((part, index) => {
      const key = keyOf(passage, index + 1);
      const place = version ? ` (Part ${index + 1} of ${parts.length} of version ${version}.)` : "";
      // Codex wraps the value in `<key>…</key>` without escaping, so the text must not hold that closing tag.
      const body = untrusted ? wrapUntrusted(name, part) : part.replaceAll(`</${key}`, `<\\/${key}`);
      return [key, { kind: untrusted ? "untrusted" : "application", value: `${heading}${place}\n\n${body}` }];
    }),
  );
}

export const textOf = (entries: AdditionalContext): string =>
  Object.values(entries)
    .map(({ value }) => value)
    .join("\n");

export const withdrawal = (name: string, reason: string): string =>
  `${quote(name)} is withdrawn, because ${reason}. Disregard all earlier text of it.`;

/** Splits at line ends where there are any, and never inside a character. */
function split(text: string): string[] {
  if (Buffer.byteLength(text) <= MAX_PART_BYTES) return [text];
  const parts: string[] = [];
  let rest = Buffer.from(text);
  while (rest.length > MAX_PART_BYTES) {
    let end = rest.lastIndexOf("\n", MAX_PART_BYTES - 1) + 1;
    if (end < MAX_PART_BYTES / 2) end = MAX_PART_BYTES;
    while ((rest.readUInt8(end) & 0xc0) === 0x80) end--;
    parts.push(rest.toString("utf8", 0, end));
    rest = rest.subarray(end);
  }
  return [...parts, rest.toString()];
}
