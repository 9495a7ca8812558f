import { RequestRefused } from "../../server/errors";
import type { Reporter } from "../events";
import type { Lock, Placement, ThreadServices } from "../services";
import type { Timeline } from "../transcript/timeline";
import type { Background } from "../turns/background";
import type { Running } from "../turns/running";
import type { Sender } from "../turns/sender";
import type { ContextReader } from "./contextReader";
import { ARCHIVED } from "./errors";
import type { Loader } from "./loader";
import type { Preloader } from "./preloader";

interface Needs extends Pick<ThreadServices, "server"> {
  placement: Pick<Placement, "checkout" | "isArchived">;
  loader: Loader;
  preloader: Preloader;
  contextReader: ContextReader;
  running: Running;
  timeline: Timeline;
  background: Background;
  sender: Pick<Sender, "findDelivered">;
  lock: Lock;
  report: Reporter;
}

/** Finds out what became of a thread's turns and messages while it was closed, or the server was away. */
export class CatchUp {
  /** The transcript has yet to be read, or may have missed something. */
  private behind = true;
  private disposed = false;

  constructor(private readonly needs: Needs) {}

  get isBehind(): boolean {
    return this.behind;
  }

  fallBehind(): void {
    this.behind = true;
  }

  run(): Promise<void> {
    const { lock, loader, sender, report } = this.needs;
    return lock(async () => {
      try {
        if (this.disposed) return;
        // A new message may have had the lock first, and loaded the thread.
        const isCurrent = loader.loaded && !this.behind && !loader.unavailable;
        await (isCurrent ? sender.findDelivered() : this.reopen());
      } catch (error) {
        // Any other failure is the server's, which has a screen of its own.
        if (error instanceof RequestRefused) {
          loader.markUnavailable({ cause: "failed", detail: error.message });
        }
        throw error;
      } finally {
        report.changed();
      }
    });
  }

  dispose(): void {
    this.disposed = true;
  }

  private async reopen(): Promise<void> {
    const { server, placement, loader, timeline, preloader, contextReader, sender } = this.needs;
    const { attached } = await server.connect();
    await timeline.refresh();
    this.behind = false;
    if (placement.checkout.isPresent) await preloader.preload(await contextReader.read());
    else loader.markUnavailable(placement.isArchived ? ARCHIVED : null);
    await sender.findDelivered();
    if (attached) await this.rejoin();
  }

  /** On the user's own server, a turn and its commands go on without us. */
  private async rejoin(): Promise<void> {
    const { loader, timeline, running, background } = this.needs;
    const { loaded } = loader;
    if (loaded) {
      // Events reach us only from the resume on, so whatever happened since the first read is read too.
      await timeline.refresh();
      const last = timeline.lastStoredTurn;
      if (last?.status === "inProgress" && !timeline.transcript.hasEnded(last.id)) {
        running.apply({ type: "rejoined", threadId: loaded.threadId, turnId: last.id });
      }
    }
    await background.refresh();
  }
}
