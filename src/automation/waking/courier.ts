import pLimit from "p-limit";
import type { Disposable } from "../../base/emitter";
import { afterMoves } from "../../base/moves";
import type { SubmitRequest, Thread } from "../../threads";
import { alarm } from "../alarm";
import { hasGoneOn } from "./limit";
import type { Wake, WakeNeeds } from "./wakes";

/** Later than this, the user has had time to forget a message, and the workspace to change. */
const OVERDUE_MS = 60 * 60_000;
const OVERDUE = "It was due over an hour ago, while the window was closed or the computer slept.";
/** A killed window does not store when its commands ended, so this names no delay. */
const UNTOLD = "The window was closed before Codex could be told.";
const unsendable = new Map([
  ["archived", "The thread was archived."],
  ["gone", "Codex no longer has the thread."],
]);

/** How long another window gets to send a message before this one looks again. */
export const RETRY_MS = 10_000;
/** If no window has sent it by then, the CLI has the thread. The outbox holds the message, and tells the user. */
const TRIES_WHILE_ELSEWHERE = 2;

function requestFor(wake: Wake, thread: Thread): SubmitRequest {
  const { text, attachments, report, trigger, writtenAt } = wake;
  const movesSince = thread.moves.filter(({ at }) => at >= writtenAt);
  return {
    text,
    attachments: [...afterMoves(attachments, movesSince), ...(report ? [report] : [])],
    origin: "automation",
    trigger,
  };
}

/**
 * Hands each wake to its thread when it is due, in three writes: a window names itself as the sender, the outbox
 * stores the message, and the wake is removed. Whoever finds a dead sender repeats the last two.
 */
export class Courier {
  private timer: Disposable | undefined;
  private readonly retries = new Map<string, { count: number; at: number }>();
  private readonly inOrder = pLimit(1);
  private disposed = false;

  constructor(private readonly needs: WakeNeeds) {
    needs.wakes.onChange(() => this.setAlarm());
  }

  dispose(): void {
    this.disposed = true;
    this.timer?.dispose();
  }

  /** Earliest first. */
  private get timetable(): { id: string; at: number }[] {
    return this.needs.wakes.all
      .flatMap(({ id, dueAt, held }) =>
        held || dueAt === undefined ? [] : { id, at: Math.max(dueAt, this.retries.get(id)?.at ?? 0) },
      )
      .sort((a, b) => a.at - b.at);
  }

  private setAlarm(): void {
    const { session, clock, wakes } = this.needs;
    for (const id of this.retries.keys()) {
      if (!wakes.find(id) || wakes.find(id)?.held) this.retries.delete(id);
    }
    this.timer?.dispose();
    const [next] = this.timetable;
    if (!next || this.disposed) return;
    this.timer = alarm(clock, next.at, () => session.tasks.add(this.inOrder(() => this.deliverNext())));
  }

  private async deliverNext(): Promise<void> {
    const { clock, wakes } = this.needs;
    const [next] = this.timetable;
    if (!next || next.at > clock.now() || this.disposed) return this.setAlarm();
    const tries = this.retries.get(next.id)?.count ?? 0;
    try {
      await wakes.read();
      const wake = wakes.find(next.id);
      if (wake) await this.deliver(wake, tries);
    } finally {
      // This counts only for a wake that is still there: one left to another window, or whose write failed.
      this.retries.set(next.id, { count: tries + 1, at: clock.now() + RETRY_MS });
      this.setAlarm();
    }
  }

  private async deliver(wake: Wake, tries: number): Promise<void> {
    const { session, clock, wakes } = this.needs;
    const { key, sender, held, dueAt = Infinity } = wake;
    if (held || dueAt > clock.now() || (sender && (await wakes.livesElsewhere(sender)))) return;
    const here = session.threads.find(key)?.status;
    if (!sender && clock.now() - dueAt > OVERDUE_MS) {
      const why = wake.awaits.kind === "command" ? UNTOLD : OVERDUE;
      if ((await this.hold(wake, why)) && !here?.shown) await session.record.markUnread(key, false);
      return;
    }
    // The window that it was written in goes first, which spares this one starting Codex.
    if (!tries && !here?.loaded && (await wakes.livesElsewhere(wake.window))) return;

    await session.threads.use(key, async (thread) => {
      // Codex lets one process load a thread, which settles whose message this is. The outbox reports a failure.
      if (!thread.status.loaded) await thread.reconnect().catch(() => undefined);
      const cause = thread.status.unavailable?.cause ?? "";
      if (this.disposed || (cause === "elsewhere" && tries < TRIES_WHILE_ELSEWHERE)) return;
      const problem = unsendable.get(cause);
      if (problem) await this.hold(wake, problem);
      else await this.handOver(wake, thread);
    });
  }

  private async handOver({ id, sender, dueAt }: Wake, thread: Thread): Promise<void> {
    const { wakes } = this.needs;
    const isUnchanged = (stored: Wake) => !stored.held && stored.sender === sender && stored.dueAt === dueAt;
    const claimed = await wakes.change(id, (stored) => isUnchanged(stored) && { sender: wakes.thisWindow });
    if (!claimed) return;
    if (claimed.awaits.kind !== "limit" || !hasGoneOn(thread)) {
      await thread.queue.takeOver(id, requestFor(claimed, thread), !!sender);
    }
    await wakes.remove((each) => each.id === id);
  }

  private hold({ id, sender, dueAt }: Wake, held: string): Promise<Wake | undefined> {
    return this.needs.wakes.change(
      id,
      (stored) => stored.sender === sender && stored.dueAt === dueAt && { held },
    );
  }
}
