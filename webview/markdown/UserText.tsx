import { useMemo } from "preact/hooks";
import { Code } from "./Code";
import { inline, userParts } from "./userParts";

/** A line that is not Markdown, though a model puts names in backticks there too. */
export function WithCode({ text }: { text: string }) {
  return <>{inline(text).map((part) => (part.kind === "span" ? <code>{part.text}</code> : part.text))}</>;
}

/** The user's own words, exactly as typed, with their code set as code. */
export function UserText({ text }: { text: string }) {
  const parts = useMemo(() => userParts(text), [text]);
  return (
    <div class="user-text verbatim" dir="auto">
      {parts.map((part) => {
        if (part.kind === "block") return <Code code={part.text} language={part.language} />;
        return part.kind === "span" ? <code>{part.text}</code> : part.text;
      })}
    </div>
  );
}
