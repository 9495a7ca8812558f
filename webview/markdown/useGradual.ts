import { useLayoutEffect, useState } from "preact/hooks";

const CHARS_PER_FRAME = 8000;

/** Lets a text grow by no more than can be drawn in a frame, so that a burst never holds up typing. */
export function useGradual(text: string, streaming: boolean): string {
  const [allowed, setAllowed] = useState(streaming ? CHARS_PER_FRAME : text.length);
  const behind = text.length > allowed;
  useLayoutEffect(() => {
    if (!behind) return;
    const frame = requestAnimationFrame(() => setAllowed(allowed + CHARS_PER_FRAME));
    return () => cancelAnimationFrame(frame);
  }, [allowed, behind]);
  return text.slice(0, allowed);
}
