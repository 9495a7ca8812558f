import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { IconButton } from "../controls/Icon";
import { act } from "../host";
import { chunks } from "./chunks";
import { GrowingText } from "./GrowingText";
import { highlight } from "./highlight";

/** Of a long block, only what comes into view is highlighted. */
function Chunk({ code, language, eager }: { code: string; language: string; eager: boolean }) {
  const element = useRef<HTMLElement>(null);
  const [seen, setSeen] = useState<string>();
  useEffect(() => {
    if (eager || !element.current) return;
    let timer: number | undefined;
    const observer = new IntersectionObserver((entries) => {
      clearTimeout(timer);
      if (entries.at(-1)?.isIntersecting) timer = setTimeout(() => setSeen(code), 80);
    });
    observer.observe(element.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [code, eager]);

  const coloured = eager ? code : seen && code.startsWith(seen) ? seen : "";
  const nodes = useMemo(() => coloured && (highlight(coloured, language) ?? coloured), [coloured, language]);
  return (
    <code ref={element}>
      <span>{nodes}</span>
      <GrowingText text={code.slice(coloured.length)} />
    </code>
  );
}

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const [copied, setCopied] = useState(false);
  const parts = chunks(code);
  const copy = () => {
    act("copy", { text: code });
    setCopied(true);
  };
  return (
    <div class="code-block" onMouseLeave={() => setCopied(false)}>
      <div class="hover-actions">
        <IconButton icon={copied ? "check" : "copy"} label="Copy" onClick={copy} />
        <IconButton
          icon="insert"
          label="Insert"
          hint="Insert at the cursor"
          onClick={() => act("insert", { text: code })}
        />
      </div>
      <pre tabIndex={0}>
        {parts.map((part, index) => (
          <Chunk code={part} language={language} eager={index === 0} />
        ))}
      </pre>
    </div>
  );
}
