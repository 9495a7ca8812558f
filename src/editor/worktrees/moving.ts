import { displayPath } from "../../base/paths";
import type { UndoOutcome } from "../../changes";
import { hasMoved } from "../../checkout/worktree";
import { plural } from "../../messages/words";
import type { Destination } from "../../messages/worktree";
import type { Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import type { Target, ThreadCommands } from "../chat/feature";
import { confirm, shortList, showWarning, withProgress } from "../shared/dialogs";
import { unlessUnderWay } from "../shared/doubleClicks";
import { ConflictDialog, holdingMarkers } from "./conflicts";
import { type Review, worktreeOf } from "./needs";
import { askWhereToStart, mentionUnsaved } from "./starting";
import { describe, inAFewWords } from "./wording";

/** Throws, with the reason, unless the thread has moved. */
function requireMoved({ session }: Target, outcome: UndoOutcome): void {
  if (hasMoved(outcome)) return;
  const problems = "conflicts" in outcome ? outcome.conflicts : "failed" in outcome ? outcome.failed : [];
  const named = problems.map(({ path, reason }) =>
    describe({ name: displayPath(session.folder, path), reason }),
  );
  const why = outcome.status === "unavailable" ? outcome.reason : `${inAFewWords(named, "; ")}.`;
  throw new Error(
    outcome.status === "conflict"
      ? `The thread stays in the folder, because its changes cannot be parted from other edits. ${why} ` +
          "Commit those files and try again, or start a new thread in a worktree."
      : `The thread has not moved. ${why}`,
  );
}

/** Asks only where leaving would surprise: commits become uncommitted work, or a thread that did nothing brings changes. */
async function mayLeave(thread: Thread): Promise<boolean> {
  const { files, fileCount, commits } = await worktreeOf(thread).losses();
  if (commits > 0) {
    const detail =
      "Their changes arrive in the folder as uncommitted work. To keep the commits, run Create Branch… first.";
    return confirm(
      `The worktree has ${plural(commits, "commit")} on no branch. Move anyway?`,
      detail,
      "Move",
    );
  }
  if (thread.status.started || fileCount === 0) return true;
  const detail = `They arrive in the folder, marked for review.\n\n${shortList(files)}`;
  return confirm(
    `The worktree has changes in ${plural(fileCount, "file")}. Bring them along?`,
    detail,
    "Move",
  );
}

export function moveCommands(chats: Chats, review: Review) {
  const dialog = new ConflictDialog(chats, review);

  /** Each attempt closes the thread, so the next takes it afresh. */
  const move = <T>({ session, key }: Target, to: Destination, work: (thread: Thread) => Promise<T>) =>
    chats.whileMoving(key, to, () => withProgress("Moving the thread", () => session.threads.use(key, work)));

  async function moveIn(target: Target, branch?: string): Promise<void> {
    const { session } = target;
    await move(target, "worktree", async (thread) =>
      requireMoved(target, await session.worktrees.moveIn(thread, branch)),
    );
    if (!branch) mentionUnsaved(session);
  }

  /** False if the user has decided against it. */
  async function moveOut(target: Target): Promise<boolean> {
    const { session } = target;
    let isAgreed = false;
    const outcome = await dialog.overcome("Move", target, (options) =>
      move(target, "folder", async (thread) => {
        isAgreed ||= await mayLeave(thread);
        return isAgreed ? session.worktrees.moveOut(thread, options) : undefined;
      }),
    );
    if (!outcome) return false;
    requireMoved(target, outcome);
    const marked = await holdingMarkers("restored" in outcome ? outcome.restored : []);
    const names = marked.map((file) => displayPath(session.folder, file));
    if (names.length > 0) void showWarning(`There are conflict markers in ${inAFewWords(names)}.`);
    return true;
  }

  async function changeStart(target: Target): Promise<void> {
    const { session, thread } = target;
    if (thread.status.started) throw new Error("Only a new thread can begin from another branch.");
    const chosen = await askWhereToStart(session);
    const { worktree } = thread.checkout;
    if (!chosen || (worktree && chosen.branch === worktree.record.startsFrom)) return;
    // As one move, so that no message is sent from the folder in between.
    await chats.whileMoving(target.key, "worktree", async () => {
      if (!worktree || (await moveOut(target))) await moveIn(target, chosen.branch);
    });
  }

  const once = (work: (target: Target) => Promise<unknown>) => (target: Target) =>
    unlessUnderWay(target.thread, "move", async () => {
      await work(target);
    });

  return {
    moveToWorktree: once(moveIn),
    moveToFolder: once(moveOut),
    pickWorktreeStart: once(changeStart),
  } satisfies ThreadCommands;
}
