import type { Problem, Row, RowBody } from "../../messages/rows";
import type { Turn } from "../../protocol/threads";
import type { CutOff, Journal } from "./journal";
import { describeError } from "./problems";
import { progress } from "./toolRows";

export type TurnState = Omit<Turn, "items">;

export const footerId = (turnId: string) => `turn:${turnId}`;

const titles: Record<CutOff, string> = {
  window: "The window was reloaded or closed during this turn",
  restart: "Codex was restarted during this turn",
  crash: "Codex ended unexpectedly during this turn",
};
export const CUT_OFF = "This turn was cut off";

/** Codex marks every unfinished turn "interrupted". It was the user's Stop only if Codex reported its end. */
function cutOffTitle(turn: TurnState, seen: Pick<Journal, "end"> | undefined): string | undefined {
  if (turn.status !== "interrupted" || seen?.end === "reported") return undefined;
  if (seen?.end) return titles[seen.end];
  const neverEnded = !!turn.startedAt && !turn.completedAt;
  return seen || neverEnded ? CUT_OFF : undefined;
}

/** The last row of a turn. `seen` is its journal, which is missing if the turn ran in another client. */
export function footer(turn: TurnState, seen: Pick<Journal, "end"> | undefined): RowBody {
  const title = cutOffTitle(turn, seen);
  const cutOff: Problem | undefined = title
    ? { title, detail: "What Codex had changed by then is still on disk.", remedies: ["continue"] }
    : undefined;
  return {
    kind: "turn",
    status: progress(turn.status),
    durationMs: title ? undefined : (turn.durationMs ?? undefined),
    problem: turn.error ? describeError(turn.error) : cutOff,
  };
}

export const reviewWithoutVerdict: RowBody = {
  kind: "turn",
  status: "failed",
  problem: { title: "The review ended without a result", detail: "Run /review again.", remedies: [] },
};

/** The row that closes the latest turn that has ended. */
export const lastFooter = (rows: readonly Row[]) => rows.findLast((row) => row.kind === "turn");
