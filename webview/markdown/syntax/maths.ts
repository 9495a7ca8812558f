import type { Token } from "marked";

export interface MathsToken {
  type: "maths";
  raw: string;
  /** As it was written, with its delimiters. */
  source: string;
  /** Undefined until the closing delimiter has come. */
  tex: string | undefined;
  display: boolean;
}

/** Stands for a `|` while a table's row is cut into cells. */
export const KEPT_BAR = "│";

// No body may hold another opener, so that a run of unclosed ones is not searched again from each.
const ROUND = /\\\((?:[^\\`]|\\[^()`])+\\\)/;
const SQUARE = /\\\[(?:[^\\`]|\\[^[\]`])+\\\]/;
const DOLLARS = /\$\$(?:[^\\`$]|\\[^`])+\$\$(?!\$)/;
const FORMULA = `${ROUND.source}|${SQUARE.source}|${DOLLARS.source}`;
const LEADING = new RegExp(`^(?:${FORMULA})`);
const CODE_ESCAPE_OR_FORMULA = new RegExp(`(?<!\`)(\`+)(?!\`).*?(?<!\`)\\1(?!\`)|(${FORMULA})|\\\\.`, "gs");
const UNCLOSED = /^\\[([](?:[^\\`\n]|\\[^()[\]`\n])*(?=\n|$)/;

/** On lines of its own, where a line such as `=` or `- b` must not be read as Markdown. It ends at a blank line. */
const BLOCK =
  /^ {0,3}(?:\\\[(?:[^\\`\n]|\\[^[\]`\n]|\\?\n(?![ \t]*\n))*(\\\])?|\$\$(?:[^\\`$\n]|\\[^`\n]|\\?\n(?![ \t]*\n))*(\$\$)?)/;

const TEX = /\\[a-z|{]|[\w)}|]\^|_\{/i;
const OPERATOR = /[=+<>_]/;

/** `\[1\]` is also how Markdown writes brackets, and `$$` is a shell's process id or a price. A line of its own speaks for maths. */
function isMaths(source: string, ownLine = false): boolean {
  const body = source.slice(2, -2);
  if (!body.trim()) return false;
  if (source.startsWith("\\(") || TEX.test(body) || /^[ \t]*\n/.test(body)) return true;
  if (OPERATOR.test(body) && (ownLine || !/\p{L}{3}/u.test(body))) return true;
  return source.startsWith("$$") ? !/^\s|\s$/.test(body) : /^\s.*\s$/s.test(body);
}

function token(raw: string, closed: boolean, display = false): MathsToken {
  const source = raw.trim().replaceAll(KEPT_BAR, "|");
  const tex = closed ? source.slice(2, -2) : undefined;
  return { type: "maths", raw, source, tex, display };
}

export function inlineMaths(source: string): Token | undefined {
  if (source[0] !== "\\" && source[0] !== "$") return undefined;
  const closed = LEADING.exec(source)?.[0];
  // Within a line, `$$` is how a model that avoids single dollar signs writes a formula in a sentence.
  if (closed) return isMaths(closed) ? token(closed, true, /^\\\[|^\$\$\n/.test(closed)) : undefined;
  const unclosed = UNCLOSED.exec(source)?.[0];
  return unclosed && TEX.test(unclosed) ? token(unclosed, false) : undefined;
}

export function blockMaths(source: string): Token | undefined {
  const match = BLOCK.exec(source);
  if (!match) return undefined;
  const [raw, closed] = [match[0], !!(match[1] ?? match[2])];
  const standsAlone = /^ *(\\\[|\$\$)[ \t]*\n/.test(raw);
  const endsLine = /^[ \t]*(\n|$)/.test(source.slice(raw.length));
  const fits = closed ? (standsAlone || endsLine) && isMaths(raw.trim(), true) : standsAlone && endsLine;
  return fits ? token(raw, closed, true) : undefined;
}

/** Replaces each formula and each code span of an inline text. */
export function replaceLiterals(
  text: string,
  replace: (literal: string, kind: "maths" | "code", index: number) => string,
): string {
  return text.replace(
    CODE_ESCAPE_OR_FORMULA,
    (found, ticks: string | undefined, formula: string | undefined, index: number) => {
      if (ticks) return replace(found, "code", index);
      return formula && isMaths(formula) ? replace(found, "maths", index) : found;
    },
  );
}

/** Hides formulas from the search for the end of an emphasis, which would take the star of `A^*` for one. */
export function maskMaths(text: string, masked: string): string {
  if (!/\\[([]|\$\$/.test(text)) return masked;
  let [result, end] = ["", 0];
  replaceLiterals(text, (literal, kind, index) => {
    if (kind === "code") return literal;
    result += masked.slice(end, index) + "a".repeat(literal.length);
    end = index + literal.length;
    return literal;
  });
  return result + masked.slice(end);
}
