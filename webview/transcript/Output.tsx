import Anser from "anser";
import { useLayoutEffect, useRef } from "preact/hooks";

/** What a terminal would leave on screen: no titles or link codes, and the last of each rewritten line. */
function settle(output: string): string {
  return (
    output
      // eslint-disable-next-line no-control-regex -- these are the codes to remove
      .replace(/\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g, "")
      .split("\n")
      .map((line) => line.split("\r").findLast(Boolean) ?? "")
      .join("\n")
      .trimEnd()
  );
}

export function Output({ text }: { text: string }) {
  const element = useRef<HTMLPreElement>(null);
  const box = element.current;
  const atEnd = !box || box.scrollHeight - box.scrollTop - box.clientHeight < 4;
  useLayoutEffect(() => {
    if (atEnd) element.current?.scrollTo({ top: element.current.scrollHeight });
  });

  return (
    <pre class="output" tabIndex={0} ref={element}>
      {Anser.ansiToJson(settle(text), { use_classes: true, remove_empty: true }).map((part) => (
        <span
          class={[part.fg, ...part.decorations.map((name) => `ansi-${name}`)].join(" ")}
          style={part.fg_truecolor ? { color: `rgb(${part.fg_truecolor})` } : undefined}
        >
          {part.content}
        </span>
      ))}
    </pre>
  );
}
