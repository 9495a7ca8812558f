import { useLayoutEffect } from "preact/hooks";

const lengthOf = (node: Node) => (node instanceof Text ? node.length : node.childNodes.length);

/** Restores the user's selection after a render, since updating a text node drops the selection inside it. */
export function useKeptSelection(): void {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  const before = range && !range.collapsed ? new StaticRange(range) : undefined;

  useLayoutEffect(() => {
    if (!range || !before) return;
    const { startContainer: start, startOffset, endContainer: end, endOffset } = before;
    const holds = (node: Node, offset: number) => node.isConnected && offset <= lengthOf(node);
    if (range.startOffset === startOffset && range.endOffset === endOffset) return;
    if (holds(start, startOffset) && holds(end, endOffset)) {
      selection?.setBaseAndExtent(start, startOffset, end, endOffset);
    }
  });
}
