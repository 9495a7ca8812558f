import { isInside } from "../base/paths";
import type { FolderChanges } from "../changes";
import type { View } from "../messages/view";
import type { Thread, ThreadEvent } from "../threads";
import { interrupting } from "./interrupting";
import type { OpenThreads } from "./openThreads";

interface Needs {
  threads: Pick<OpenThreads, "onOpen" | "use">;
  changes: Pick<FolderChanges, "overview">;
  changed: () => void;
}

/** Offers a worktree to a user who writes in one thread while another edits the same folder. It holds no message back. */
export class WorktreeOffers {
  /** The running turns, each with whether it has changed a file that a worktree would have a copy of. */
  private readonly turns = new Map<Thread, { id: string; edits: boolean }>();
  /** The turns that were editing beside each thread when the user last sent it a message. */
  private readonly sentDuring = new WeakMap<Thread, string[]>();
  /** Pairs of keys: a thread, and one beside which the user is content to run it. */
  private readonly declined = new Set<string>();

  constructor(private readonly needs: Needs) {
    needs.threads.onOpen((thread) => thread.onEvent((event) => this.observe(thread, event)));
    needs.changes.overview.onChange(() => this.lookForEdits());
  }

  /** It stands while a message is typed, and after that is sent, until the other thread's turn ends. */
  to(thread: Thread): View["worktreeOffer"] {
    const sentDuring = this.sentDuring.get(thread) ?? [];
    const rival = this.rivalsOf(thread).find(
      ({ turnId }) => !thread.draft.empty || sentDuring.includes(turnId),
    );
    return rival ? { other: rival.thread.status.title } : null;
  }

  /** `move` takes the thread to its worktree. A running turn is stopped for that, and continued. */
  async accept(thread: Thread, move: () => Promise<void>): Promise<void> {
    if (thread.status.background.length) {
      throw new Error("This thread has left commands running in the folder. Stop them, then move it.");
    }
    await interrupting(this.needs.threads, thread, move);
  }

  decline(thread: Thread): void {
    for (const rival of this.rivalsOf(thread)) this.declined.add(`${thread.key} ${rival.thread.key}`);
    this.needs.changed();
  }

  private rivalsOf({ key, checkout }: Thread): { thread: Thread; turnId: string }[] {
    return [...this.turns].flatMap(([thread, { id, edits }]) => {
      const isBeside = thread.key !== key && !checkout.worktree && thread.checkout.root === checkout.root;
      return edits && isBeside && !this.declined.has(`${key} ${thread.key}`) ? { thread, turnId: id } : [];
    });
  }

  private observe(thread: Thread, event: ThreadEvent): void {
    if (event.type === "turnStarted") {
      this.turns.set(thread, { id: event.turnId, edits: false });
      const during = event.origin === "user" ? this.rivalsOf(thread) : [];
      this.sentDuring.set(
        thread,
        during.map(({ turnId }) => turnId),
      );
    } else if (event.type === "turnEnded") {
      const edited = this.turns.get(thread)?.edits;
      this.turns.delete(thread);
      if (edited) this.needs.changed();
    }
  }

  private lookForEdits(): void {
    const { changes, changed } = this.needs;
    for (const [{ checkout }, turn] of this.turns) {
      if (turn.edits) continue;
      // A change names HEAD only in a repository with a commit, which is what a worktree needs.
      turn.edits = changes.overview
        .standingIn(turn.id)
        .some(
          ({ path, head }) =>
            head?.commit && isInside(head.folder, checkout.root) && isInside(checkout.root, path),
        );
      if (turn.edits) changed();
    }
  }
}
