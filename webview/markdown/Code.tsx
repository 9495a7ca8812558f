import { useEffect, useMemo, useRef, useState } from "preact/hooks";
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

export function Code({ code, language }: { code: string; language: string }) {
  const parts = chunks(code);
  return (
    <pre class="code" tabIndex={0}>
      {parts.map((part) => (
        <Chunk code={part} language={language} eager={parts.length === 1 && isCompiled(language)} />
      ))}
    </pre>
  );
}
