import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { IconButton } from "../controls/Icon";
import { act } from "../host";
import { chunks } from "./chunks";
import { highlight, isCompiled } from "./highlight";

/** Part of a code block. Unless `eager`, it is highlighted only once it is visible and the browser is idle. */
function Chunk({ code, language, eager }: { code: string; language: string; eager: boolean }) {
  const element = useRef<HTMLElement>(null);
  const [seen, setSeen] = useState<string>();
  useEffect(() => {
    if (eager || !element.current) return;
    let idle = 0;
    const observer = new IntersectionObserver((entries) => {
      cancelIdleCallback(idle);
      if (entries.at(-1)?.isIntersecting) idle = requestIdleCallback(() => setSeen(code));
    });
    observer.observe(element.current);
    return () => {
      cancelIdleCallback(idle);
      observer.disconnect();
    };
  }, [code, eager]);

  const coloured = eager ? code : seen && code.startsWith(seen) ? seen : "";
  const nodes = useMemo(() => coloured && (highlight(coloured, language) ?? coloured), [coloured, language]);
  return (
    <code ref={element}>
      <span>{nodes}</span>
      {code.slice(coloured.length)}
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
        {parts.map((part) => (
          <Chunk code={part} language={language} eager={parts.length === 1 && isCompiled(language)} />
        ))}
      </pre>
    </div>
  );
}
