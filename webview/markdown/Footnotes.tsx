import type { Token } from "marked";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { FootnoteMarkToken, FootnoteToken } from "./syntax/footnotes";

const Notes = createContext<FootnoteToken[]>([]);
const isFootnote = (token: Token): token is FootnoteToken => token.type === "footnote";

/** Tells the marks of a reply about its notes, which come long after the marks' own blocks have settled. */
export function Footnotes({ of, children }: { of: Token[]; children: ComponentChildren }) {
  const found = of.filter(isFootnote);
  const notes = useMemo(() => found, [found.map(({ raw }) => raw).join()]);
  return <Notes.Provider value={notes}>{children}</Notes.Provider>;
}

/** Without a note it stays as written, since `[^a-z]` is more often a regular expression. */
export function FootnoteMark({ mark: { label, raw } }: { mark: FootnoteMarkToken }) {
  const note = useContext(Notes).find((each) => each.label === label);
  if (!note) return <>{raw}</>;
  const goToNote = (from: Element) =>
    from
      .closest(".markdown")
      ?.querySelector<HTMLElement>(`[data-note="${CSS.escape(label)}"]`)
      ?.focus();
  return (
    <sup class="footnote-mark">
      <button
        class="link"
        aria-label={`Footnote ${label}`}
        title={note.text}
        onClick={({ currentTarget }) => goToNote(currentTarget)}
      >
        {label}
      </button>
    </sup>
  );
}

export function Footnote({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="footnote" role="note" tabIndex={-1} data-note={label}>
      <span>{label}.</span>
      <div>{children}</div>
    </div>
  );
}
