import type { ActionArgs } from "../../messages/actions";
import type { Chats } from "../chat/chats";
import type { Feature, Target } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { createBranch } from "./createBranch";
import { exchangeCommands } from "./exchanging";
import { moveCommands } from "./moving";
import { type Review, worktreeOf } from "./needs";
import { openTerminal, openWindow } from "./opening";
import { showWorktrees } from "./overview";
import { startCommands } from "./starting";

interface Needs {
  sessions: Sessions;
  chats: Chats;
  review: Review;
}

function setupStep({ thread }: Target, args: ActionArgs<"worktreeSetup">): Promise<void> {
  const { setup } = worktreeOf(thread);
  return args.step === "allow" ? setup.allow(args.command) : setup[args.step]();
}

/** It is also Retry for a worktree that could not be made. */
async function recreateWorktree({ thread }: Target): Promise<void> {
  const worktree = worktreeOf(thread);
  if (thread.status.unavailable?.cause === "archived") {
    throw new Error("This thread is archived. Restore it first.");
  }
  await worktree.open({ recreate: true });
  if (worktree.isPresent) await thread.reconnect();
}

/** Giving a thread a worktree, working there, and bringing the work back. */
export function worktreesFeature({ sessions, chats, review }: Needs) {
  return {
    actions: {
      worktreeSetup: setupStep,
      dismissWorktreeRemarks: ({ thread }) => worktreeOf(thread).dismissRemarks(),
      // The user has not asked for the count, so a failure only leaves it unknown.
      countUnapplied: async ({ thread }) =>
        (await thread.checkout.worktree?.losses().catch(() => undefined))?.fileCount,
    },
    threadCommands: {
      ...startCommands(sessions),
      ...moveCommands(chats, review),
      ...exchangeCommands(chats, review),
      createBranch: (target) => createBranch(target, chats),
      openWorktreeTerminal: openTerminal,
      openWorktreeWindow: openWindow,
      recreateWorktree,
    },
    globalCommands: { showWorktrees: () => showWorktrees(sessions, chats) },
    subscriptions: [],
  } satisfies Feature;
}
