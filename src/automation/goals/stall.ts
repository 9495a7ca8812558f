import { createHash } from "node:crypto";
import type { Row } from "../../messages/rows";

/** Codex itself asks the model to try three times before it calls a goal blocked. */
const MAX_IDLE_TURNS = 3;

const reasons = {
  silent: `Its last ${MAX_IDLE_TURNS} turns ran no tool and changed no file.`,
  repeating: `Its last ${MAX_IDLE_TURNS} turns did nothing new.`,
};

/** Times, durations and process ids differ between two runs that found the same. */
const withoutNumbers = (output: string) => output.replace(/\d+/g, "0");

/** What a tool call did and found. Undefined for any other row. */
function stepIn(row: Row): unknown[] | undefined {
  switch (row.kind) {
    case "command":
      return [row.command, row.cwd, row.status, row.exitCode, withoutNumbers(row.text)];
    case "fileChange":
      return [row.status, row.files.map(({ path, diff }) => [path, diff])];
    case "tool":
      return [row.title, row.input, row.status, withoutNumbers(row.text)];
    case "note":
      return row.routine ? [row.text] : undefined;
    default:
      return undefined;
  }
}

/** Tells when a goal's turns have stopped getting anywhere. */
export class Stall {
  /** The hashes of the steps since a turn last changed a file that the one before it had not. */
  private readonly known = new Set<string>();
  /** For each idle turn in a row, whether it called a tool. */
  private idle: boolean[] = [];

  /** Takes in the next turn, and returns why the goal should be paused, if it should. */
  after(rows: readonly Row[], changedFiles: boolean): string | undefined {
    const steps = rows.flatMap((row) => {
      const step = stepIn(row);
      return step ? createHash("sha256").update(JSON.stringify(step)).digest("base64") : [];
    });
    // A message from outside gives the model something new to go on.
    const beginsAfresh = changedFiles || rows.some(({ kind }) => kind === "user");
    const isIdle = !beginsAfresh && steps.every((step) => this.known.has(step));
    if (beginsAfresh) this.known.clear();
    if (!changedFiles) for (const step of steps) this.known.add(step);
    this.idle = isIdle ? [...this.idle, steps.length > 0] : [];
    if (this.idle.length < MAX_IDLE_TURNS) return undefined;
    return this.idle.includes(true) ? reasons.repeating : reasons.silent;
  }
}
