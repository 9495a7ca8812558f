import type { ThreadChanges, UndoOptions, UndoOutcome } from "../../changes";
import type { Checkout } from "../../checkout/checkout";
import type { ThreadContext } from "../../context";
import type { Attachment } from "../composer/attachment";
import type { Draft } from "../composer/draft";
import { attachmentsIn } from "../composer/messageInput";
import type { Outbox } from "../composer/outbox";
import type { ContextReader } from "../loading/contextReader";
import type { Loader } from "../loading/loader";
import type { Preloader } from "../loading/preloader";
import type { Lock } from "../services";
import { isLegacy } from "../transcript/pager";
import type { Timeline } from "../transcript/timeline";
import type { Background } from "../turns/background";

export interface RewindOptions {
  conversation: boolean;
  /**
   * Given if the files are to go back too. It calls `undo` until whatever stands in the way is settled with the
   * user, and resolves with whether all was undone.
   */
  files?: (undo: (options: UndoOptions) => Promise<UndoOutcome>) => Promise<boolean>;
}

interface Needs {
  checkout: Pick<Checkout, "root">;
  loader: Loader;
  preloader: Pick<Preloader, "refreshSoon">;
  context: Pick<ThreadContext, "reverted">;
  contextReader: ContextReader;
  changes: Pick<ThreadChanges, "undo" | "rewound">;
  timeline: Timeline;
  background: Pick<Background, "requireIdle">;
  draft: Pick<Draft, "restore">;
  outbox: Pick<Outbox, "holdQueue">;
  lock: Lock;
}

/** Goes back to before a turn, and puts its message in the draft. */
export class Rewinder {
  constructor(private readonly needs: Needs) {}

  /** The files go first, since that step can be refused. Resolves with false if nothing was rewound. */
  async rewind(turnId: string, { conversation, files }: RewindOptions): Promise<boolean> {
    const { timeline, changes, draft, lock } = this.needs;
    const message = timeline.transcript.rows.find((row) => row.turnId === turnId && row.kind === "user");
    if (message?.kind !== "user") return false;
    if (conversation) await this.requireRewindable();
    if (files && !(await files((options) => changes.undo({ from: turnId }, options)))) {
      if (conversation) {
        throw new Error("The conversation is as it was, since not all of its changes were undone.");
      }
      return false;
    }
    draft.restore(message.text, await this.attachmentsOf(message.id));
    if (conversation) await lock(() => this.dropTurns(turnId));
    return true;
  }

  private async dropTurns(turnId: string): Promise<void> {
    const { loader, preloader, context, contextReader, changes, timeline, outbox } = this.needs;
    await this.requireRewindable();
    const { connection, threadId } = (await loader.ensure()).loaded;
    await connection.request("thread/revert", { threadId, beforeTurnId: turnId });
    // What is queued was written to follow the turns that are now gone.
    outbox.holdQueue({ reason: "You rewound the thread.", pausedToo: true });
    contextReader.usage = undefined;
    await Promise.all([context.reverted(turnId), changes.rewound(turnId), timeline.refresh()]);
    preloader.refreshSoon();
  }

  private async requireRewindable(): Promise<void> {
    const { background, loader, timeline } = this.needs;
    await background.requireIdle();
    if (loader.unavailable) throw new Error(loader.unavailable.detail);
    if (timeline.info && isLegacy(timeline.info)) {
      throw new Error(
        "This thread comes from an older Codex and cannot be rewound. Fork it from the turn before.",
      );
    }
  }

  private async attachmentsOf(itemId: string): Promise<Attachment[]> {
    const { timeline, checkout } = this.needs;
    for await (const { item } of timeline.storedItems()) {
      if (item.id === itemId && item.type === "userMessage") {
        return attachmentsIn(item.content, checkout.root);
      }
    }
    return [];
  }
}
