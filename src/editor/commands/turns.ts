import { compact, review, setOptions } from "../../threads/operations";
import { pick } from "../shared/dialogs";
import type { Target } from "../target";
import { pickAccess, pickModel } from "../threads/options";
import { textOf, type ThreadCommand } from "./types";

const INIT_PROMPT =
  "Write an AGENTS.md for this repository, or improve the one that is there. Look around first. Keep it short: " +
  "the layout, the commands to build, test and lint, and the conventions that a newcomer would get wrong.";

function lastChangedTurn({ thread }: Target, states: string[]): string {
  const turn = thread.timeline.transcript.rows.findLast(({ kind, turnId }) => {
    const summary = kind === "turn" ? thread.changes.summary(turnId) : undefined;
    return summary?.fileCount && states.includes(summary.state);
  });
  if (!turn) throw new Error("No recent turn has such changes. Scroll to the turn that you mean.");
  return turn.turnId;
}

export const turnCommands = {
  stop: ({ thread }) => thread.turns.stop(),
  stopBackgroundCommands: ({ thread: { turns } }) => turns.endCommands(turns.leftRunning.map(({ id }) => id)),
  async compact({ chat, thread }) {
    await chat.revealLatest();
    await compact(thread);
  },
  async init({ chat, thread }) {
    await chat.revealLatest();
    await thread.courier.send(INIT_PROMPT, [], false);
  },

  async togglePlanMode({ chat, thread }, argument) {
    const text = textOf(argument);
    await setOptions(thread, { plan: !!text || !thread.record.value.options.plan });
    if (!text) return;
    await thread.courier.send(text, thread.draft.takeAttachments(), false);
    await chat.revealLatest();
  },
  pickModel,
  pickAccess,

  async review({ chat, thread }, argument) {
    const instructions = textOf(argument);
    await chat.revealLatest();
    await review(thread, instructions ? { type: "custom", instructions } : { type: "uncommittedChanges" });
  },
  async reviewAgainstBranch({ chat, thread }) {
    const branches = await thread.session.checkout.git.baseBranches();
    if (!branches.length) {
      throw new Error("This repository has no other branch. Try Review Uncommitted Changes.");
    }
    const branch = await pick(
      branches.map((label) => ({ label })),
      { title: "Review against which branch?" },
    );
    if (!branch) return;
    await chat.revealLatest();
    await review(thread, { type: "baseBranch", branch: branch.label });
  },

  reviewChanges: ({ app, thread }, file) => app.review.review(thread.changes, undefined, textOf(file)),
  undoThread: ({ app, thread }) => app.review.undo(thread.changes),
  redoThread: ({ app, thread }) => app.review.redo(thread.changes),
  undoTurn: (target) =>
    target.app.review.undo(target.thread.changes, lastChangedTurn(target, ["applied", "partlyUndone"])),
  redoTurn: (target) =>
    target.app.review.redo(target.thread.changes, lastChangedTurn(target, ["undone", "partlyUndone"])),
} satisfies Record<string, ThreadCommand>;
