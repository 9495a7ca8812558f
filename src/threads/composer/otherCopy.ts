import { anchorAt, locateAnchor, type Range, splitLines } from "../../changes";
import { isNotebook, wrapUntrusted } from "../../context";
import { placeLabel } from "../../messages/links";
import { type Attachment, fileIn } from "./attachment";

/** It is stored in threads, where an attachment from another checkout is known by it. */
export const FROM_OTHER_COPY = "(The user took this from another checkout of the project.";

/** What follows such an attachment, for the model. */
export const aside = (...sentences: string[]): string => `${[FROM_OTHER_COPY, ...sentences].join(" ")})`;

export const NOT_HERE = aside("Yours does not have it, and you are not to look for it elsewhere.");

/** A file's text in the thread's checkout, and in the one that the user attached it from. */
export interface Texts {
  ours: string | undefined;
  theirs: string | undefined;
}

/** How the thread's copy compares, and what to tell the model of that. */
export interface Comparison {
  outcome: "same" | "differs" | "missing";
  label: string;
  note?: string;
}

const withLf = (text: string) => text.replaceAll("\r\n", "\n");

const codeAt = (text: string, lines: Range) =>
  splitLines(text)
    .slice(...lines)
    .join("");

/** The lines of `a.ts:3-5,9`, or of `a.ts:3:7-5`, where 7 is a column. */
function rangesIn(label: string): Range[] {
  const within = /:([\d,:…-]+)$/.exec(label.slice(fileIn(label).length))?.[1] ?? "";
  return [...within.matchAll(/(\d+)(?::\d+)?(?:-(\d+))?/g)].map(([, first, last = first]) => [
    Number(first) - 1,
    Number(last),
  ]);
}

/** Undefined unless the text has it exactly once. */
function onlyPlaceOf(selected: string, text: string): Range | undefined {
  const at = text.indexOf(selected);
  if (at < 0 || text.includes(selected, at + 1)) return undefined;
  const start = text.slice(0, at).split("\n").length - 1;
  return [start, start + splitLines(selected).length];
}

/** Where some lines of their copy are in ours, and whether they read the same. Undefined if that cannot be told. */
function findAgain(range: Range, selected: string | undefined, ours: string, theirs: string) {
  const wanted = selected ?? codeAt(theirs, range);
  // Their copy may have been edited while the message waited.
  const holds = !!wanted && codeAt(theirs, range).includes(wanted);
  const lines = holds ? locateAnchor(anchorAt(theirs, range), ours) : undefined;
  if (lines && codeAt(ours, lines).trimEnd().includes(wanted.trimEnd())) return { lines, isSame: true };
  const only = wanted ? onlyPlaceOf(wanted, ours) : undefined;
  if (only) return { lines: only, isSame: true };
  return lines && lines[0] < lines[1] ? { lines, isSame: false } : undefined;
}

/** Finds a selection from another checkout in the thread's own copy of its file. */
export function compareSelection({ kind, label, path = "", text }: Attachment, texts: Texts): Comparison {
  if (texts.ours === undefined) return { outcome: "missing", label, note: NOT_HERE };
  const [ours, theirs, ranges] = [withLf(texts.ours), withLf(texts.theirs ?? ""), rangesIn(label)];
  const selected = text && ranges.length === 1 ? withLf(text) : undefined;
  const isCurrent =
    isNotebook(path) || ranges.every((range) => codeAt(theirs, range).includes(selected ?? ""));
  if (ranges.length === 0 || (ours === theirs && isCurrent)) return { outcome: "same", label };
  if (isNotebook(path) || label.endsWith("…")) {
    return { outcome: "differs", label, note: aside("Your copy of the file differs, so read that.") };
  }

  const found = ranges.map((range) => findAgain(range, selected, ours, theirs));
  const placeOf = (lines: Range) => placeLabel(fileIn(label), lines);
  const notes = found.flatMap((place, index) => {
    const was = placeOf(ranges[index] ?? [0, 0]);
    if (!place) return aside(`Your copy does not have the lines of ${was}.`);
    const now = placeOf(place.lines);
    if (place.isSame) return now === was ? [] : aside(`Its ${was} is your ${now}.`);
    const code = codeAt(ours, place.lines).trimEnd();
    return `${aside(`In place of its ${was}, your ${now} has this:`)}\n${wrapUntrusted(now, code)}`;
  });
  // The editor's chip keeps its label, by which it is known to have been sent.
  const lines = kind === "selection" && notes.length > 0 && found[0]?.lines;
  return {
    outcome: found.every((place) => place?.isSame) ? "same" : "differs",
    label: lines ? placeLabel(label.replace(/:[\d:-]+$/, ""), lines) : label,
    note: notes.join("\n"),
  };
}

/** What the user is told. Undefined if Codex has just what they attached. */
export function warningFor({ kind, label }: Attachment, outcome: Comparison["outcome"], where: string) {
  if (outcome === "same") return undefined;
  if (outcome === "missing") {
    return `${fileIn(label)} is not in ${where}. Codex got what you attached, and was told that it has no such file.`;
  }
  const got =
    kind === "file" ? "Codex got that copy, and not the one that you attached" : "Codex was told how";
  return `${label} differs in ${where}. ${got}.`;
}
