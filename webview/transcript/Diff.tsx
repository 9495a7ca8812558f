import type { FileDiff } from "../../src/messages/rows";
import { Exact } from "../controls/Exact";
import { Path } from "../controls/Path";

const lineClasses: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Counts({ added, removed, tooLarge }: Pick<FileDiff, "added" | "removed" | "tooLarge">) {
  if (tooLarge) return <span class="counts quiet">(too large to show)</span>;
  if (!added && !removed) return null;
  return (
    <span class="counts">
      <span class="plus">+{added}</span> <span class="minus">−{removed}</span>
    </span>
  );
}

export function FileName({ file: { label, movedTo } }: { file: FileDiff }) {
  return <Path path={movedTo ? `${label} → ${movedTo}` : label} />;
}

export function Diff({ file }: { file: FileDiff }) {
  return (
    <pre class="output diff" tabIndex={0}>
      {file.diff.split(/\r?\n/).map((line) => (
        <span class={lineClasses[line.charAt(0)]}>
          <Exact text={line.replace(/\r$/, "")} />
        </span>
      ))}
      {file.clipped && <span class="hunk">The rest is too long for the panel. Open the diff to see it.</span>}
    </pre>
  );
}
