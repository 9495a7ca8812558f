import path from "node:path";
import { shortLine } from "../../base/shortLine";
import { isBlank, type Row, type Step } from "../../messages/rows";
import { plural, withoutBackticks } from "../../messages/words";
import type { Thread } from "../../threads";
import type { ListRow } from "./rows";

const MAX_CHARS = 120;

const setupSteps = {
  asking: "Run the worktree's setup?",
  running: "Setting up the worktree",
  failed: "The worktree's setup failed",
};

/** Text of the model's, as one line of a list. */
const oneLine = (text: string) => shortLine(text.slice(0, MAX_CHARS * 4), MAX_CHARS);

function workIn(row: Row | undefined): string | undefined {
  if (!row || !("status" in row) || row.status !== "running") return undefined;
  switch (row.kind) {
    case "command":
      return `Running ${row.command}`;
    case "fileChange": {
      const [first] = row.files;
      return `Editing ${first && row.files.length === 1 ? path.basename(first.path) : plural(row.files.length, "file")}`;
    }
    case "tool":
      return row.title;
    case "reasoning":
      return "Thinking";
    default:
      return "Writing";
  }
}

function checklistStep(steps: Step[]): string | undefined {
  const at = steps.findIndex(({ status }) => status === "inProgress");
  return steps[at] && `${at + 1} of ${steps.length}: ${withoutBackticks(steps[at].text)}`;
}

function stepOf({ status, checkout }: Thread, latest: Row | undefined): string | undefined {
  const [request] = status.requests;
  if (request) {
    const subject = request.command ?? request.files.map(({ label }) => label).join(", ");
    return `${request.title} ${subject}`;
  }
  if (!status.turn) return status.followUpStep;
  const setup = checkout.worktree?.setup.state;
  if (setup) return setupSteps[setup.step];
  if (status.turn.unanswered) return "Codex is not answering";
  if (status.turn.stoppedAt) return "Stopping";
  return [checklistStep(status.steps), workIn(latest)].filter(Boolean).join(" · ") || "Working";
}

/** What an open thread is doing. A command that its step names is not listed again, or each `ls` would move the list. */
export function progressOf(thread: Thread): Pick<ListRow, "step" | "commands"> {
  const { status, transcript } = thread;
  const { rows } = transcript;
  const turn = status.running ? rows.slice(rows.findLastIndex(({ kind }) => kind === "turn") + 1) : [];
  const latest = turn.findLast((row) => !isBlank(row) || row.kind === "reasoning");
  const leftRunning = turn.flatMap((row) =>
    // One that waits for approval has not started.
    row.kind === "command" && row.status === "running" && row.startedAt && row !== latest
      ? { id: row.id, label: row.command }
      : [],
  );
  const labels = new Map([...status.background, ...leftRunning].map(({ id, label }) => [id, label]));
  const step = stepOf(thread, latest);
  return {
    step: step && oneLine(step),
    commands: [...labels].map(([id, label]) => ({ id, label: oneLine(label) })),
  };
}
