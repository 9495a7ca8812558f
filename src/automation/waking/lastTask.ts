import { answerIn } from "../../messages/answer";
import type { Progress, Row } from "../../messages/rows";
import { lastFooter, type Thread } from "../../threads";

const MAX_ANSWER_CHARS = 40_000;

function turnsIn(rows: readonly Row[]): Row[][] {
  const starts = rows.flatMap(({ turnId }, at) => (turnId === rows[at - 1]?.turnId ? [] : at));
  return starts.map((start, index) => rows.slice(start, starts[index + 1]));
}

const isRound = (turn: Row[]) => turn.find((row) => row.kind === "user")?.trigger?.kind === "check";

const isCompaction = (turn: Row[]) =>
  turn.some((row) => row.kind === "note" && row.compacts) &&
  turn.every(({ kind }) => kind === "note" || kind === "turn");

const beginsTask = (turn: Row[]) => !isRound(turn) && !isCompaction(turn);

function bounded(answer: string): string {
  if (answer.length <= MAX_ANSWER_CHARS) return answer || "(It gave no answer.)";
  const half = MAX_ANSWER_CHARS / 2;
  return `${answer.slice(0, half)}\n(The middle of the answer is left out.)\n${answer.slice(-half)}`;
}

/** What came of a thread's latest turn and the rounds of its check. A compaction is no part of that. */
export async function lastTask({ transcript }: Thread): Promise<{ answer: string; status?: Progress }> {
  // The oldest turn that is loaded may lack its start.
  const rows = await transcript.loadUntil((loaded) => turnsIn(loaded).slice(1).some(beginsTask));
  const all = turnsIn(rows.map((row) => transcript.annotate(row))).filter((turn) => !isCompaction(turn));
  const turns = all.slice(Math.max(0, all.findLastIndex(beginsTask)));
  const texts = turns.flatMap(answerIn).map(({ text }) => text);
  return { answer: bounded(texts.join("\n\n")), status: lastFooter(turns.flat())?.status };
}
