import { type GoalTerms, readBudget, readGoalCommand, readObjective, writeBudget } from "../../messages/goal";
import { type Actions, type Target, textOf, type ThreadCommands } from "../chat/feature";
import { askFor } from "../shared/dialogs";

async function askForTerms(title: string, current?: GoalTerms): Promise<GoalTerms | undefined> {
  const objective = await askFor(
    {
      title: `${title} (1/2)`,
      prompt: "Codex starts turn after turn until this is true.",
      placeholder: "Such as: Every test passes",
      value: current?.objective ?? "",
    },
    readObjective,
  );
  if (!objective) return undefined;
  const tokenBudget = await askFor(
    {
      title: `${title} (2/2)`,
      prompt: "How many tokens may it spend? Type a number such as 200k, or nothing.",
      placeholder: "No limit",
      value: writeBudget(current?.tokenBudget ?? null),
    },
    readBudget,
  );
  return tokenBudget === undefined ? undefined : { objective, tokenBudget };
}

async function edit({ thread: { goal } }: Target): Promise<void> {
  if (!goal.current) throw new Error("This thread has no goal. Set one with /goal.");
  const terms = await askForTerms("Edit Goal", goal.current);
  if (terms) await goal.edit(terms);
}

export const goalActions = {
  goal: ({ thread }, { action }) => thread.goal[action](),
  editGoal: ({ thread }, { objective, budget }) =>
    thread.goal.edit({ objective: readObjective(objective), tokenBudget: readBudget(budget) }),
} satisfies Partial<Actions>;

export const goalCommands = {
  async setGoal(target, argument) {
    const { chat, thread } = target;
    const text = textOf(argument);
    // Whoever types one of the bar's words alone does not mean it as an objective.
    const word = text?.trim().toLowerCase();
    if (word === "pause" || word === "resume" || word === "clear") return thread.goal[word]();
    if (word === "edit") return edit(target);

    thread.goal.requirePossible();
    const terms = text
      ? readGoalCommand(text)
      : await askForTerms(thread.goal.current ? "Replace Goal" : "Set Goal");
    if (!terms) return;
    const fromEditor = text ? thread.editor.attachments(thread.editor.chip?.id) : [];
    thread.goal.start(terms, text ? [...thread.draft.takeAttachments(), ...fromEditor] : []);
    await chat.revealLatest();
  },
} satisfies ThreadCommands;
