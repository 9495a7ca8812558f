import { useLayoutEffect, useRef } from "preact/hooks";

/** Appends to its text node, where replacing the node's text would drop the user's selection. */
export function GrowingText({ text }: { text: string }) {
  const span = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const node = span.current?.firstChild;
    if (node instanceof Text && text.startsWith(node.data)) node.appendData(text.slice(node.length));
    else span.current?.replaceChildren(text);
  }, [text]);
  return <span ref={span} />;
}
