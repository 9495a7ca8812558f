import type { Tokens } from "marked";

const WINDOWS_TARGET = /^\]\(<?([a-z]:\\[^"<>]*?)>?(?: "[^"]*")?\)$/i;

/** A link's target. A Windows path is taken from the source, since Markdown reads `\.` as an escape. */
export const linkTarget = ({ raw, href }: Pick<Tokens.Link, "raw" | "href">): string =>
  WINDOWS_TARGET.exec(raw.slice(raw.lastIndexOf("](")))?.[1] ?? href;

const FILE_AND_LINE = /^[^\s:*?"<>|]+\.[a-z]\w*(:\d+(:\d+)?([-–]\d+)?|#L\d+(-L?\d+)?)$/i;
const FILE_IN_FOLDER = /^\.?[\p{L}\d_-]+(\/[\p{L}\d_.@[\]()-]+)+\.[a-z]\w*$/u;

/** `app.ts:12` and `src/app.ts`, which models often write as code and not as a link. */
export const citesFile = (code: string): boolean => FILE_AND_LINE.test(code) || FILE_IN_FOLDER.test(code);
