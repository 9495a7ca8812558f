import { type CheckResult, verdicts } from "../../messages/checks";
import { plural } from "../../messages/words";
import type { Ending as ThreadEnding } from "../../session/alerts";
import type { Ending } from "./schedule";

/** What is known of a run when its thread has nothing more to do. None of it is the model's word. */
export interface Facts {
  ending: ThreadEnding | "disconnected";
  /** Why its message was held, or its last turn did not finish. */
  problem: string | undefined;
  files: number;
  commits: number;
  hasCheck: boolean;
  check: CheckResult | undefined;
  /** Codex has left a question that its turn did not wait for. */
  asks: boolean;
  wantsAnswer: boolean;
}

function checkProblem({ command, status, exitCode, problem }: CheckResult): string | undefined {
  if (status === "passed") return undefined;
  const code = status === "failed" && exitCode !== undefined ? ` with exit code ${exitCode}` : "";
  return `${command} ${verdicts[status]}${code}. ${problem ?? ""}`.trim();
}

function failureIn({ ending, problem, check }: Facts): string | undefined {
  switch (ending) {
    case "failed":
    case "cutOff":
      return problem ?? "Its turn did not finish.";
    case "disconnected":
      return "The connection to your Codex server was lost, so its outcome is unknown. It is not repeated.";
    case "goalHalted":
      return "Codex stopped short of its goal.";
    default:
      return (
        (check && checkProblem(check)) ?? (ending === "checkFailed" ? "Its check did not pass." : undefined)
      );
  }
}

export function verdictOn(facts: Facts): Pick<Ending, "outcome" | "detail"> {
  const { ending, files, commits, hasCheck, check, asks, wantsAnswer } = facts;
  if (ending === "stopped") return { outcome: "stopped" };
  const failure = failureIn(facts);
  if (failure) return { outcome: "failed", detail: failure };
  const isChecked = check?.status === "passed" && !check.outdated;
  const news = [
    files > 0 && `${plural(files, "file")} changed`,
    commits > 0 && plural(commits, "commit"),
    hasCheck && files + commits > 0 && (isChecked ? `${check.command} passed` : "not checked"),
    asks && "Codex has a question",
  ].filter(Boolean);
  if (news.length > 0) return { outcome: "review", detail: news.join(", ") };
  return wantsAnswer ? { outcome: "review", detail: "Codex has answered" } : { outcome: "nothing" };
}
