import { useMemo } from "preact/hooks";
import type { FileDiff } from "../../src/messages/rows";
import { Exact } from "../controls/Exact";
import { Path } from "../controls/Path";
import type { Token } from "../markdown/highlight";
import { named } from "../state";
import { hunksIn } from "./diffLines";
import { useDiffColours } from "./useDiffColours";

export function Counts({ added, removed, tooLarge }: Pick<FileDiff, "added" | "removed" | "tooLarge">) {
  if (tooLarge) return <span class="counts quiet">(too large to show)</span>;
  if (!added && !removed) return null;
  return (
    <span class="counts">
      {added > 0 && <span class="plus">+{added.toLocaleString()}</span>}
      {added > 0 && removed > 0 && " "}
      {removed > 0 && <span class="minus">−{removed.toLocaleString()}</span>}
    </span>
  );
}

export function FileName({ file: { label, movedTo } }: { file: FileDiff }) {
  return <Path path={movedTo ? `${named(label)} → ${named(movedTo)}` : label} />;
}

const lineClasses = { "+": "added", "-": "removed", " ": "" };

export function Diff({ file }: { file: FileDiff }) {
  const hunks = useMemo(() => hunksIn(file.diff), [file.diff]);
  const language = (file.movedTo ?? file.label).replace(/.*\./s, "").toLowerCase();
  const colours = useDiffColours(hunks, language);

  if (!hunks.length) return file.tooLarge ? <p class="quiet">{file.diff}</p> : null;
  const digits = String(Math.max(...(hunks.at(-1) ?? []).map(({ number }) => number))).length;
  return (
    <pre class="output diff" tabIndex={0} style={{ "--digits": digits }}>
      {hunks.map((hunk) => (
        <span class="hunk">
          {hunk.map((line) => (
            <span class={`diff-line ${lineClasses[line.sign]}`} data-number={line.number}>
              <span class="sign">{line.sign}</span>
              {(colours?.get(line) ?? [{ text: line.text }]).map((token: Token) => (
                <span class={token.class}>
                  <Exact text={token.text} />
                </span>
              ))}
              {line.unterminated && <span class="remark">no newline at the end</span>}
            </span>
          ))}
        </span>
      ))}
      {file.clipped && (
        <span class="hunk rest">The rest is too long for the panel. Open the diff to see it.</span>
      )}
    </pre>
  );
}
