import { useEffect, useState } from "preact/hooks";
import { MAX_CHUNK_CHARS } from "../markdown/chunks";
import { highlightLines, type Token } from "../markdown/highlight";
import type { DiffLine } from "./diffLines";

/**
 * The runs of lines that are coloured together. Each side of a hunk is the code that it is: mixed, a changed quote or
 * comment would spill over. Colouring can take the square of a text's length, so a run is short, and a longer line is left out.
 */
export function runsIn(hunks: DiffLine[][]): DiffLine[][] {
  const sides = hunks.flatMap((hunk) =>
    ["+", "-"].map((otherSide) => hunk.filter(({ sign }) => sign !== otherSide)),
  );
  const runs: DiffLine[][] = [];
  for (const side of sides) {
    let room = 0;
    for (const line of side.filter(({ text }) => text.length < MAX_CHUNK_CHARS)) {
      if (line.text.length >= room) {
        runs.push([]);
        room = MAX_CHUNK_CHARS;
      }
      runs.at(-1)?.push(line);
      room -= line.text.length + 1;
    }
  }
  return runs;
}

/** The tokens of each line. They come after the diff has been drawn, a run each time that the browser is idle. */
export function useDiffColours(hunks: DiffLine[][], language: string) {
  const [colours, setColours] = useState<Map<DiffLine, Token[] | undefined>>();
  useEffect(() => {
    const [runs, found] = [runsIn(hunks), new Map<DiffLine, Token[] | undefined>()];
    const next = () => {
      const run = runs.shift();
      const tokens = run && highlightLines(run.map(({ text }) => text).join("\n"), language);
      if (!tokens) return setColours(found);
      run.forEach((line, index) => found.set(line, tokens[index]));
      idle = requestIdleCallback(next);
    };
    let idle = requestIdleCallback(next);
    return () => cancelIdleCallback(idle);
  }, [hunks, language]);
  return colours;
}
