import { setTimeout as sleep } from "node:timers/promises";
import { unlessDiskFull } from "../../base/diskFull";
import type { QueueEdit } from "../../messages/actions";
import type { Message, Outbox } from "../composer/outbox";
import { editInPlace } from "../composer/queueEdits";
import type { Submission, SubmitRequest } from "../events";
import type { Lock, ThreadServices } from "../services";
import { isRunning } from "../state";
import { lastFooter } from "../transcript/footer";
import type { Timeline } from "../transcript/timeline";
import type { Running } from "./running";
import { notStored, type Sender } from "./sender";
import type { TurnStarter } from "./starter";
import type { Stopper } from "./stopper";
import type { Submissions } from "./submissions";

/** Most messages are prepared sooner, and so cost one write where they would cost two. */
const STORE_WITHIN_MS = 50;

interface Needs extends Pick<ThreadServices, "tasks"> {
  outbox: Outbox;
  running: Pick<Running, "state">;
  sender: Sender;
  starter: Pick<TurnStarter, "abort">;
  stopper: Pick<Stopper, "stop">;
  submissions: Submissions;
  timeline: Pick<Timeline, "transcript">;
  lock: Lock;
}

/** What callers do with messages: submit them, and retry, edit or discard those that wait. */
export class Queue {
  constructor(private readonly needs: Needs) {}

  submit(
    { text, attachments = [], origin, trigger, goal, steer = false }: SubmitRequest,
    id?: string,
  ): Submission {
    const { outbox, timeline, running, submissions, tasks } = this.needs;
    const afterTurn = lastFooter(timeline.transcript.rows)?.turnId;
    const message = outbox.add({ text, attachments, origin, trigger, goal, afterTurn }, steer, id);
    // A user's message resumes a paused queue. With no turn running it goes first, since it takes up the cut-off work.
    if (origin === "user") outbox.resume(isRunning(running.state) ? undefined : message);
    const submission = submissions.track(message, () => this.cancel(message));
    tasks.add(this.dispatch(message));
    return submission;
  }

  /**
   * Takes a message that has been stored elsewhere under this id, and resolves once the outbox has it on disk.
   * After an `earlierAttempt` it may be in the outbox or the thread already, and still goes only once.
   */
  async takeOver(id: string, request: SubmitRequest, earlierAttempt: boolean): Promise<void> {
    const { outbox, tasks } = this.needs;
    if (outbox.find(id)) {
      if (outbox.find(id)?.state !== "queued") tasks.add(this.sendNow(id));
    } else if (earlierAttempt) {
      // With no `afterTurn`, all of the thread is searched for it.
      const { text, attachments = [], origin, trigger } = request;
      const message = outbox.add({ text, attachments, origin, trigger }, false, id);
      outbox.change(message, { unsent: false, doubtful: true });
      tasks.add(this.dispatch(message));
    } else this.submit(request, id);
    await outbox.save();
  }

  /** For a fixed text that a button sends. If the same one is waiting already, that one goes. */
  async submitOnce(text: string): Promise<void> {
    const earlier = this.needs.outbox.messages.find((message) => message.text === text);
    if (!earlier) this.submit({ text, origin: "user" });
    else if (earlier.state === "held" || earlier.state === "paused") await this.sendNow(earlier.id);
    await this.settled();
  }

  /**
   * A queued message steers the running turn, and a paused one sets the queue going.
   * A held one is tried again, with those that were held only because they were behind it.
   */
  async sendNow(id: string): Promise<void> {
    const { outbox } = this.needs;
    const message = outbox.find(id);
    if (!message || message.state === "sending" || message.original) return;
    if (message.state === "held") {
      for (const later of outbox.messages.slice(outbox.messages.indexOf(message) + 1)) {
        if (later.state !== "held" || later.problem) break;
        outbox.requeue(later, false);
      }
    }
    outbox.requeue(message, message.state === "queued" && !message.doubtful);
    outbox.resume();
    await this.dispatch(message);
  }

  /** Does nothing for a message that is already on its way. */
  discard(id: string): Promise<void> {
    return this.whileWaiting(id, () => this.needs.outbox.discard(id));
  }

  edit(id: string, edit: QueueEdit): Promise<void> {
    return this.whileWaiting(id, (message) => editInPlace(this.needs.outbox, message, edit));
  }

  /** Every message so far has been stored and handed to Codex, or else waits or is held. Never rejects. */
  async settled(): Promise<void> {
    const { outbox, lock } = this.needs;
    await Promise.allSettled([outbox.save(), lock(() => undefined)]);
  }

  private async cancel(message: Message): Promise<void> {
    const { outbox, sender, starter, stopper } = this.needs;
    if (!outbox.find(message.id) || sender.isInFlight(message)) return stopper.stop();
    outbox.discard(message.id);
    if (message.state === "sending") starter.abort();
    await outbox.save();
  }

  /** The sender stores a message just before Codex gets it. One that has to wait, or is slow to prepare, is stored here. */
  private async dispatch(message: Message): Promise<void> {
    const { outbox, sender } = this.needs;
    const sent = sender.sendQueued();
    await Promise.race([sent, sleep(STORE_WITHIN_MS)]);
    await unlessDiskFull(outbox.save()).catch((error: unknown) => {
      const waits = outbox.find(message.id) && message.state !== "held" && !sender.isInFlight(message);
      if (waits) outbox.hold(message, notStored(error), "failed");
    });
    await sent;
  }

  private async whileWaiting(id: string, change: (message: Message) => void): Promise<void> {
    const { outbox, sender, tasks } = this.needs;
    const message = outbox.find(id);
    if (!message || message.state === "sending") return;
    change(message);
    if (sender.aboutToSend) tasks.add(sender.sendQueued());
    await outbox.save();
  }
}
