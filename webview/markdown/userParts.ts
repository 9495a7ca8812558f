import { CODE_SPAN } from "../../src/messages/words";

export type UserPart =
  { kind: "text" | "span"; text: string } | { kind: "block"; text: string; language: string };

/**
 * A fence that is never closed runs to the end, as it does in a message that is cut short. What follows an opening one
 * is code unless it is a language's name. Tildes are no fence, since compilers underline with them.
 */
const FENCED =
  /^[ \t]*(`{3,})(?=[^`\n]*\n[^])(?:([a-z\d+#.-]*)[ \t]*\r?\n)?([^]*?)(?:\r?\n?^[ \t]*\1`*[ \t]*$\r?\n?|(?![^]))/gm;

export function inline(text: string): UserPart[] {
  return text
    .split(CODE_SPAN)
    .flatMap((part, index): UserPart[] =>
      part && index % 3 !== 1 ? [{ kind: index % 3 ? "span" : "text", text: part }] : [],
    );
}

/** Finds the code in what the user typed. Nothing else is Markdown there: `__init__` and `*.ts` mean just that. */
export function userParts(text: string): UserPart[] {
  const parts: UserPart[][] = [];
  let end = 0;
  for (const { index, 0: whole, 2: language = "", 3: code = "" } of text.matchAll(FENCED)) {
    parts.push(inline(text.slice(end, index)), [{ kind: "block", text: code, language }]);
    end = index + whole.length;
  }
  return [...parts.flat(), ...inline(text.slice(end))];
}
