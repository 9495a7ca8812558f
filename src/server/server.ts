import { setTimeout as sleep } from "node:timers/promises";
import { Emitter } from "vscode-jsonrpc/node";
import { errorMessage } from "../base/errors";
import type { Notification } from "../protocol/notifications";
import { Attempt } from "./attempt";
import { CannotStart } from "./errors";
import { Recovery } from "./recovery";
import type { Link, ServerOptions, ServerStatus } from "./types";

export type * from "./types";

const STOPPED = "Codex was stopped.";

/** A link that callers can wait for before it exists. */
class PromisedLink {
  resolve!: (link: Link) => void;
  reject!: (error: Error) => void;
  readonly promise = new Promise<Link>((resolve, reject) => Object.assign(this, { resolve, reject }));

  constructor() {
    // Avoids an unhandled rejection if reconnecting fails while nobody is waiting.
    this.promise.catch(() => undefined);
  }
}

/** Lasts from the first `connect` until `stop`, or until we give up. It spans any reconnections. */
interface Run {
  stopper: AbortController;
  link: PromisedLink;
}

/** The app-server of one workspace folder: started on first use, and again when it dies. */
export class CodexServer {
  status: ServerStatus = { state: "stopped" };
  private readonly statusChanged = new Emitter<ServerStatus>();
  readonly onStatus = this.statusChanged.event;
  private readonly notified = new Emitter<Notification>();
  /** The notifications of every connection, including those sent before `initialize` is answered. */
  readonly onNotification = this.notified.event;
  private readonly linked = new Emitter<Link>();
  /** Fires for each new link, before any `connect` resolves with it. */
  readonly onLink = this.linked.event;
  private readonly unlinked = new Emitter<Link>();
  /** Fires when a link has ended for any reason, after its last notification. */
  readonly onUnlink = this.unlinked.event;
  private readonly stopping = new Emitter<{ forGood: boolean }>();
  /** Fires just before we end a connected Codex process that we started. */
  readonly onStop = this.stopping.event;
  private run: Run | undefined;
  private lastRunEnded = Promise.resolve();
  private attempt: Attempt | undefined;
  /** Why we gave up. `connect` rejects with it until `restart` is called. */
  private obstacle: CannotStart | undefined;
  private disposed = false;

  constructor(private readonly options: ServerOptions) {}

  /** The id of the Codex process that we started, if there is one. */
  get pid(): number | undefined {
    return this.attempt?.codex?.pid;
  }

  /** Starts the server if needed. Rejects with a message for the user if that fails. */
  connect(): Promise<Link> {
    if (this.run) return this.run.link.promise;
    return this.obstacle ? Promise.reject(this.obstacle) : this.begin();
  }

  /** Starts afresh with the current settings, and forgets earlier crashes. */
  restart(): Promise<Link> {
    void this.stop();
    return this.begin();
  }

  /**
   * Ends our Codex process and its descendants, or disconnects from an attached server. `connect` starts
   * anew.
   */
  stop(): Promise<void> {
    const { run } = this;
    if (run && this.status.state === "ready" && !this.attempt?.attached) {
      this.stopping.fire({ forGood: this.disposed });
    }
    this.run = undefined;
    run?.stopper.abort();
    return this.lastRunEnded;
  }

  /** Stops for good. */
  dispose(): Promise<void> {
    this.disposed = true;
    return this.stop();
  }

  private begin(): Promise<Link> {
    if (this.disposed) return Promise.reject(new Error(STOPPED));
    this.obstacle = undefined;
    const run = { stopper: new AbortController(), link: new PromisedLink() };
    this.run = run;
    // Wait for the old server to end, because it holds the threads' locks until then.
    this.lastRunEnded = this.lastRunEnded.then(async () => {
      const outcome = await this.keepLinked(run);
      if (this.run === run) {
        this.run = undefined;
        this.obstacle = outcome;
      }
      if (outcome) this.options.log.error(outcome.message);
      this.setStatus(outcome?.status ?? { state: "stopped" });
      run.link.reject(outcome ?? new Error(STOPPED));
    });
    return run.link.promise;
  }

  /** Connects, and reconnects after each failure. Returns when stopped, or with the reason for giving up. */
  private async keepLinked(run: Run): Promise<CannotStart | undefined> {
    const { signal } = run.stopper;
    const recovery = new Recovery();
    let everLinked = false;
    this.setStatus({ state: "starting" });

    while (!signal.aborted) {
      const attempt = new Attempt(this.options, signal);
      const { wasLinked, error } = await this.holdLink(attempt, run);
      everLinked ||= wasLinked;
      if (run !== this.run) break;
      if (error instanceof CannotStart) return error;
      const reason = errorMessage(error);
      if (attempt.attached && !everLinked) {
        return CannotStart.because(`${reason} Start it, or check codexThreads.serverUrl.`);
      }

      if (wasLinked) recovery.linked();
      const now = performance.now();
      const verdict = attempt.attached && !wasLinked ? recovery.unreachable(now) : recovery.crashed(now);
      if ("giveUp" in verdict) {
        return CannotStart.because(`${reason} ${verdict.giveUp}`, attempt.codex?.stderr);
      }
      this.options.log.warn(`${reason} Trying again.`);
      this.setStatus({ state: "recovering", reason });
      await sleep(verdict.waitMs, undefined, { signal }).catch(() => undefined);
    }
    return undefined;
  }

  /** Connects once, and waits until that connection ends. */
  private async holdLink(attempt: Attempt, run: Run): Promise<{ wasLinked: boolean; error: unknown }> {
    this.attempt = attempt;
    try {
      const link = await attempt.link((notification) => void this.notified.fire(notification));
      run.stopper.signal.throwIfAborted();
      this.options.log.info(`Connected to Codex ${link.version}.`);
      link.connection.onClose(() => {
        run.link = new PromisedLink();
        this.unlinked.fire(link);
      });
      this.linked.fire(link);
      this.setStatus({ state: "ready" });
      run.link.resolve(link);
      return { wasLinked: true, error: await link.connection.ended };
    } catch (error) {
      return { wasLinked: false, error };
    } finally {
      await attempt.dispose();
      this.attempt = undefined;
    }
  }

  private setStatus(status: ServerStatus): void {
    this.status = status;
    this.statusChanged.fire(status);
  }
}
