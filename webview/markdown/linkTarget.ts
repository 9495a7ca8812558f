import type { Tokens } from "marked";

/** Markdown takes the backslash of `C:\repo\.github` for an escape, so such a path is read as it was written. */
export const linkTarget = ({ raw, href }: Pick<Tokens.Link, "raw" | "href">): string =>
  /\]\(<?([a-z]:\\[^"<>]*)>?\)$/i.exec(raw)?.[1] ?? href;
