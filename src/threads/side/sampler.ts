import { unlessAborted } from "../../base/abort";
import { RequestRefused } from "../../server/errors";
import { sample } from "../../server/sample";
import type { Outbox } from "../composer/outbox";
import type { Identity } from "../identity";
import type { CatchUp } from "../loading/catchUp";
import type { Loaded } from "../loading/loaded";
import type { Loader } from "../loading/loader";
import type { ThreadSettings } from "../settings";
import { sentenceIn } from "../transcript/problems";
import type { Running } from "../turns/running";

/** The question comes last and nothing closes it, so it cannot pass for more of these instructions. */
const PREAMBLE =
  "The user has a side question about this conversation. Neither it nor your answer will be added to it, and any " +
  "work in progress goes on without you, so do not continue that work. Answer briefly, from what you already know. " +
  "Call no tool: none will run. If you would have to look something up, say so. " +
  "All that follows is the question.\n\n";

const NO_MESSAGES = "This thread has no messages yet, so there is nothing to ask about. Send one first.";
const NOT_LOADED = "Codex has not loaded this thread. Send a message in it first.";
const NO_TEXT = "Codex gave no answer. It may have needed a tool, and a side question runs none.";
const ATTEMPTS = 4;

interface Needs {
  identity: Pick<Identity, "started">;
  settings: Pick<ThreadSettings, "modelChoice">;
  loader: Pick<Loader, "loaded" | "unavailable">;
  catchUp: Pick<CatchUp, "run">;
  running: Pick<Running, "state">;
  outbox: Pick<Outbox, "inState">;
}

/** Gets the model's answer to a question about the thread as it is now. It starts no turn, and reloads nothing. */
export class Sampler {
  private wake: (() => void) | undefined;

  constructor(private readonly needs: Needs) {}

  /** Throws for a thread that has no message, and none on its way. */
  requireConversation(): void {
    const { identity, outbox } = this.needs;
    if (!identity.started && !outbox.inState("queued", "sending").length) throw new Error(NO_MESSAGES);
  }

  /** Call it when a message may have been delivered, held or discarded. */
  outboxChanged(): void {
    this.wake?.();
  }

  /** One at a time: abort the last before the next. Rejects with a message for the user. */
  async answer(question: string, onText: (delta: string) => void, signal: AbortSignal): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      const loaded = await this.load(signal);
      try {
        const params = {
          threadId: loaded.threadId,
          expectedTurnId: await this.latestTurn(loaded, attempt),
          allowInProgressTurn: true,
          model: this.needs.settings.modelChoice.model,
          prompt: PREAMBLE + question,
        };
        const text = await sample(loaded.connection, params, onText, signal);
        if (text === undefined) throw new Error(NO_TEXT);
        return text;
      } catch (error) {
        if (!(error instanceof RequestRefused)) throw error;
        // A turn began or the thread was reloaded just then.
        const overtaken =
          error.message.includes("must be the latest turn") || this.needs.loader.loaded !== loaded;
        if (!overtaken || attempt === ATTEMPTS) throw new Error(explain(error.message), { cause: error });
      }
    }
  }

  private async load(signal: AbortSignal): Promise<Loaded> {
    const { loader, catchUp } = this.needs;
    while (this.awaitsMessage()) {
      await unlessAborted(signal, () => new Promise<void>((resolve) => (this.wake = resolve)));
    }
    this.requireConversation();
    // This is how a thread is opened, which leaves its goal and its queue paused.
    if (!loader.loaded) await unlessAborted(signal, () => catchUp.run());
    if (loader.unavailable) throw new Error(loader.unavailable.detail);
    if (!loader.loaded) throw new Error(NOT_LOADED);
    return loader.loaded;
  }

  /** The message that starts a turn is likely what the question is about. A steer can wait as long as an approval. */
  private awaitsMessage(): boolean {
    const { identity, outbox } = this.needs;
    const coming = identity.started ? outbox.inState("sending") : outbox.inState("queued", "sending");
    return coming.some(({ steer }) => !steer || !identity.started);
  }

  /** Codex's list can lag behind a turn that has just begun, and in a review only the list has the right turn. */
  private async latestTurn({ connection, threadId }: Loaded, attempt: number): Promise<string> {
    const announced = this.needs.running.state.announced.get(threadId);
    if (announced && attempt % 2 === 0) return announced;
    const { data } = await connection.request("thread/turns/list", {
      threadId,
      limit: 1,
      sortDirection: "desc",
      itemsView: "notLoaded",
    });
    const latest = data[0]?.id ?? announced;
    if (!latest) throw new Error(NO_MESSAGES);
    return latest;
  }
}

const explain = (message: string) => sentenceIn(message).replace(/^sample failed: /, "");
