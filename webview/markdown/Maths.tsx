import { useCallback, useMemo } from "preact/hooks";
import { mathsBundle } from "./lazy";
import type { MathsToken } from "./syntax/maths";

/** A formula. Its source stands in for it until it can be typeset, and for good if it cannot. */
export function Maths({ source, tex, display }: Pick<MathsToken, "source" | "tex" | "display">) {
  const bundle = mathsBundle();
  const typeset = useMemo(() => (tex ? bundle?.typeset(tex, display) : undefined), [bundle, tex, display]);
  const fill = useCallback(
    (element: HTMLElement | null) => typeset && element?.replaceChildren(typeset),
    [typeset],
  );
  if (!typeset) {
    return <code class={`maths-source${display ? " display" : ""}`}>{source}</code>;
  }
  return <span ref={fill} class={`maths${display ? " display" : ""}`} tabIndex={display ? 0 : undefined} />;
}
