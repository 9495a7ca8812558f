export const plural = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

export const capitalize = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

/** A pair of backticks, or of runs of them, on one line. Its groups are the run and the code. */
export const CODE_SPAN = /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/g;

/** For a title or a label, which cannot set code as code. */
export const withoutBackticks = (text: string) => text.replace(CODE_SPAN, "$2");

/** Roughly the words that a reader sees of some Markdown: no marks, link addresses or diagram source. */
export const wordsOf = (markdown: string) =>
  withoutBackticks(
    markdown
      .replace(/^```mermaid\n[^]*?^```$/gm, "")
      .replace(/^ *```.*|^#+ |^\|[ :|-]+$|\*\*/gm, "")
      .replace(/\[([^[\]\n]*)\]\([^()\n]*\)/g, "$1"),
  );
