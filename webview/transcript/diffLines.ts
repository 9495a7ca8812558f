export interface DiffLine {
  sign: "+" | "-" | " ";
  text: string;
  /** In the old file for a removed line, and in the new one for any other. */
  number: number;
  /** It is the file's last, and has no newline. That may be all that a change is about. */
  unterminated?: boolean;
}

const HUNK_HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;

/** The numbered lines of each hunk. A file that is added or deleted has no header, and starts at line 1. */
export function hunksIn(diff: string): DiffLine[][] {
  const hunks: DiffLine[][] = [[]];
  let [before, after] = [1, 1];
  for (const line of diff.split("\n")) {
    const header = HUNK_HEADER.exec(line);
    const sign = line.charAt(0);
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      hunks.push([]);
    } else if (sign === "+" || sign === "-" || sign === " ") {
      hunks
        .at(-1)
        ?.push({ sign, text: line.slice(1).replace(/\r$/, ""), number: sign === "-" ? before : after });
      if (sign !== "+") before++;
      if (sign !== "-") after++;
    } else if (sign === "\\") {
      const last = hunks.at(-1)?.at(-1);
      if (last && last.sign !== " ") last.unterminated = true;
    }
  }
  return hunks.filter((hunk) => hunk.length);
}
