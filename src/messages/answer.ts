import type { Row, RowOf } from "./rows";

const isToolCall = ({ kind }: Row) => kind === "command" || kind === "fileChange" || kind === "tool";

/**
 * The rows of one turn that say what came of it. Where the provider gives no phase, a message is commentary if
 * the model went on to call a tool before the user wrote again. A turn that completed with nothing but
 * commentary has its last word for an answer.
 */
export function answerIn(turn: readonly Row[]): RowOf<"agent" | "plan" | "review">[] {
  const answer: RowOf<"agent" | "plan" | "review">[] = [];
  let workFollows = false;
  for (const row of turn.toReversed()) {
    if (row.kind === "plan" || row.kind === "review") answer.push(row);
    else if (row.kind === "user" || isToolCall(row)) workFollows = row.kind !== "user";
    else if (row.kind === "agent" && row.text && (row.phase ? row.phase === "answer" : !workFollows)) {
      answer.push(row);
    }
  }
  const foot = turn.at(-1);
  if (answer.length || foot?.kind !== "turn" || foot.status !== "done") return answer.reverse();
  return turn.flatMap((row) => (row.kind === "agent" && row.text ? row : [])).slice(-1);
}
