import { answerIn } from "../../messages/answer";
import { isBlank, type Row, type RowOf } from "../../messages/rows";

export interface RowSource {
  readonly rows: readonly Row[];
  readonly hasEarlier: boolean;
  annotate(row: Row): Row;
}

export const foldId = (turnId: string) => `fold:${turnId}`;

/** False for what needs attention: a declined request, a warning, a question, or a command that still runs. */
function isRoutine(row: Row, source: RowSource): boolean {
  switch (row.kind) {
    case "agent":
      return !row.questions?.length;
    case "reasoning":
    case "steps":
      return true;
    case "command":
    case "fileChange":
    case "tool":
      return row.status !== "declined" && row.status !== "running";
    case "note":
      return !!row.routine && !hasCaveat(source.annotate(row));
    default:
      return false;
  }
}

const hasCaveat = (row: Row) => row.kind === "note" && !!row.caveat;

function countsOf(turn: readonly Row[]): RowOf<"fold">["counts"] {
  const patched = turn.flatMap((row) =>
    row.kind === "fileChange" && row.status === "done" ? row.files : [],
  );
  return {
    commands: turn.filter((row) => row.kind === "command" && row.status !== "declined").length,
    files: new Set(patched.map(({ path }) => path)).size,
  };
}

function foldTurn(turn: readonly Row[], source: RowSource, chosen: boolean | undefined): readonly Row[] {
  const foot = turn.at(-1);
  if (foot?.kind !== "turn") return turn;
  const answer = new Set<Row>(answerIn(turn));
  const folds = (row: Row) => !answer.has(row) && isRoutine(row, source);
  const rows = [...turn.slice(0, -1).filter((row) => !isBlank(row)), { ...foot, hasAnswer: answer.size > 0 }];
  const first = rows.findIndex(folds);
  if (first < 0) return rows;

  // Where a turn broke off or said nothing, its work is all that there is to read.
  const open = chosen ?? (foot.status !== "done" || !answer.size);
  const isWhole = !source.hasEarlier || turn[0] !== source.rows[0];
  const { turnId, durationMs } = foot;
  const counts = isWhole ? countsOf(turn) : undefined;
  return rows
    .flatMap((row) => (!folds(row) ? row : open ? { ...row, inFold: true } : []))
    .toSpliced(first, 0, { kind: "fold", id: foldId(turnId), turnId, open, durationMs, counts });
}

/** The transcript as it is read: the work of each finished turn is one line. `opened` has the user's choices, by turn. */
export function outline(source: RowSource, opened: ReadonlyMap<string, boolean>): Row[] {
  const { rows } = source;
  const result: Row[] = [];
  let start = 0;
  rows.forEach(({ turnId }, index) => {
    if (rows[index + 1]?.turnId === turnId) return;
    for (const row of foldTurn(rows.slice(start, index + 1), source, opened.get(turnId))) result.push(row);
    start = index + 1;
  });
  return result;
}
