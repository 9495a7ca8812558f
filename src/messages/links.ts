export type LinkTarget =
  | { kind: "external"; url: string }
  /** A file name may really contain `%20` or end in `:12`, so the host opens the first of these that exists. */
  | { kind: "file"; readings: FilePlace[] };

export interface FilePlace {
  path: string;
  line?: number;
  column?: number;
  /** The last line of a range. */
  lastLine?: number;
}

/** Such as `src/a.ts:3-5`, for the lines from `start`, counted from 0, up to `end`. It also works as a link. */
export const placeLabel = (file: string, [start, end]: [number, number]): string =>
  `${file}:${start + 1}${end > start + 1 ? `-${end}` : ""}`;

const POSITION = /(?:#L(\d+)(?:C(\d+))?(?:-L?(\d+)(?:C\d+)?)?|:(\d+)(?::(\d+))?(?:[-–](\d+))?)$/;
/** Such as `#usage`. No dot, so that `notes#2.md` keeps its name. */
const HEADING = /#[\p{L}\p{M}\d_%-]*$/u;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Undefined for an unsafe link, such as `command:` or `javascript:`. */
export function parseLink(href: string): LinkTarget | undefined {
  if (/^(https?:\/\/|mailto:)/i.test(href)) return { kind: "external", url: href };

  const whole = href.replace(/^file:\/\/(localhost)?(?=\/)/i, "").replace(/^\/(?=[a-z](:|%3A)[\\/])/i, "");
  const position = POSITION.exec(whole);
  const path = position ? whole.slice(0, position.index) : whole.replace(HEADING, "");
  const hasScheme = /^[a-z][a-z\d+.-]+:/i.test(path);
  // Merely looking at a network path makes Windows send the user's credentials to its host.
  const onNetwork = /^[\\/]{2}/.test(decoded(path));
  if (!path || hasScheme || onNetwork) return undefined;

  const line = Number(position?.[1] ?? position?.[4]) || undefined;
  const column = Number(position?.[2] ?? position?.[5]) || undefined;
  const lastLine = Number(position?.[3] ?? position?.[6]) || undefined;
  const readings = [...new Set([decoded(path), path])].map((each) => ({
    path: each,
    line,
    column,
    lastLine,
  }));
  return { kind: "file", readings: path === whole ? readings : [...readings, { path: whole }] };
}
