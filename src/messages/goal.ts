/** What the user chooses of a goal. A budget of null is no limit. */
export interface GoalTerms {
  objective: string;
  tokenBudget: number | null;
}

export interface GoalView extends GoalTerms {
  /** Codex's word, such as "active", "paused" or "complete". */
  status: string;
  /** Why we paused it, if the user did not ask for that. */
  reason: string | undefined;
  tokensUsed: number;
  timeUsedMs: number;
  /** While it is active: when that time was last counted, in epoch milliseconds. */
  countedAt: number | undefined;
}

/** Codex's limit. */
const MAX_OBJECTIVE_CHARS = 4000;
/** Less is a slip, such as a missing "k": one request takes more. */
const MIN_BUDGET = 1000;
const MAX_BUDGET = 1e12;
const BUDGET = /^(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)([km]?)$/i;
const units: Record<string, number> = { k: 1e3, m: 1e6 };

/** Reads a number of tokens as people write it. An empty text is no limit. Throws, with the next step, for any other. */
export function readBudget(text: string): number | null {
  if (!text.trim()) return null;
  const [, digits = "", unit = ""] = BUDGET.exec(text.trim()) ?? [];
  const count = Math.round(Number(digits.replaceAll(",", "")) * (units[unit.toLowerCase()] ?? 1));
  if (count >= MIN_BUDGET && count <= MAX_BUDGET) return count;
  throw new Error("Give the budget as a number of tokens from 1k up, such as 50000, 200k or 1.5m.");
}

/** The shortest text that `readBudget` reads as exactly this budget. */
export function writeBudget(count: number | null): string {
  if (count === null) return "";
  if (count >= 1e6 && count % 1e4 === 0) return `${count / 1e6}m`;
  return count % 100 === 0 ? `${count / 1e3}k` : String(count);
}

/** Throws, with the next step, for one that Codex would refuse. */
export function readObjective(text: string): string {
  const objective = text.trim();
  if (!objective) throw new Error("A goal needs an objective. Say what has to be true when Codex is done.");
  if (Array.from(objective).length <= MAX_OBJECTIVE_CHARS) return objective;
  throw new Error(
    `An objective takes at most ${MAX_OBJECTIVE_CHARS} characters. Put the details in a file, and name that.`,
  );
}

/** Reads what follows `/goal`. A budget counts only at the very start, so no word of an objective is taken for one. */
export function readGoalCommand(text: string): GoalTerms {
  const [, budget, rest = text] = /^\s*--budget(?:=|\s+|$)(\S*)(.*)$/s.exec(text) ?? [];
  // Sent as an objective, a mistyped option would begin a goal with no limit.
  if (budget === "" || (budget === undefined && /^\s*[-–—]+\p{L}+(?:=|\s+)\d/u.test(text))) {
    throw new Error("Write a budget as in /goal --budget 200k Make every test pass.");
  }
  return { tokenBudget: readBudget(budget ?? ""), objective: readObjective(rest) };
}
