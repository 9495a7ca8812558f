import type { Tokens } from "marked";

/** A link's target. A Windows path is taken from the source, since Markdown reads `\.` as an escape. */
export const linkTarget = ({ raw, href }: Pick<Tokens.Link, "raw" | "href">): string =>
  /\]\(<?([a-z]:\\[^"<>]*)>?\)$/i.exec(raw)?.[1] ?? href;
