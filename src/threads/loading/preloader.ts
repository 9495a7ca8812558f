import type { Disposable } from "../../base/emitter";
import type { Checkout } from "../../checkout/checkout";
import { BrokenConfig } from "../../checkout/config";
import type { Snapshot, ThreadContext } from "../../context";
import type { ThreadView } from "../../messages/view";
import { ifRefused } from "../../server/errors";
import type { Reporter } from "../events";
import type { Identity } from "../identity";
import type { Lock, ThreadServices } from "../services";
import { isRunning } from "../state";
import { warningNote } from "../transcript/asides";
import type { Timeline } from "../transcript/timeline";
import type { Running } from "../turns/running";
import type { ContextReader } from "./contextReader";
import { ThreadUnavailable, WrongAccess } from "./errors";
import type { Loader } from "./loader";

const TYPING_PAUSE_MS = 300;
const QUEUED_ELSEWHERE =
  "Another Codex client has queued messages in this thread. They go when you send yours.";

interface Needs extends Pick<ThreadServices, "server" | "folder" | "account" | "hooks" | "clock" | "tasks"> {
  checkout: Pick<Checkout, "isPresent">;
  identity: Identity;
  loader: Loader;
  context: ThreadContext;
  contextReader: ContextReader;
  running: Running;
  timeline: Timeline;
  lock: Lock;
  report: Reporter;
  isShown: () => boolean;
}

/** While a thread is on screen, loads it ahead of Send and works out what the next message would carry. */
export class Preloader {
  preview: ThreadView["context"] = null;
  private timer: Disposable | undefined;
  private disposed = false;

  constructor(private readonly needs: Needs) {}

  /** Something that the context depends on may have changed. */
  refreshSoon(): void {
    this.timer?.dispose();
    const { clock, tasks } = this.needs;
    if (!this.disposed) this.timer = clock.after(TYPING_PAUSE_MS, () => tasks.add(this.refresh()));
  }

  /** Call it under the thread's lock. */
  async preload(snapshot: Snapshot): Promise<void> {
    const { loader, context, hooks, tasks, report } = this.needs;
    tasks.add(hooks.refresh());
    if (this.mayLoad() && !(await this.loadingWouldStartTurn())) {
      await loader.ensure({ snapshot }).catch((error: unknown) => {
        // The panel has a banner for the first two, and Send reports the third.
        const expected = [ThreadUnavailable, BrokenConfig, WrongAccess];
        if (!expected.some((kind) => error instanceof kind)) throw error;
      });
    }
    this.preview = (await context.inspect(snapshot, loader.loaded?.context)).preview;
    report.changed();
  }

  dispose(): void {
    this.disposed = true;
    this.timer?.dispose();
  }

  private async refresh(): Promise<void> {
    const { timer } = this;
    const { checkout, isShown, loader, server, contextReader, lock } = this.needs;
    if (!isShown() || !checkout.isPresent || loader.unavailable || server.status.state !== "ready") return;
    // Read outside the lock, so that Send does not wait for it. If a later refresh is due by then, this one is dropped.
    const snapshot = await contextReader.read();
    await lock(async () => timer === this.timer && this.preload(snapshot));
  }

  private mayLoad(): boolean {
    const { identity, folder, account, running } = this.needs;
    // Starting a thread makes Codex trust the folder, so nothing is started before the user's first message there.
    const mayStart = !!folder.value.used && !account.signIn;
    return !this.disposed && !isRunning(running.state) && (!!identity.threadId || mayStart);
  }

  /** A resume sends the messages that another client has left in Codex's own queue. */
  private async loadingWouldStartTurn(): Promise<boolean> {
    const { loader, identity, server, timeline } = this.needs;
    const { threadId } = identity;
    if (loader.loaded || !threadId || timeline.info?.status.type === "active") return false;
    const { connection } = await server.connect();
    const { data } = await connection
      .request("thread/queue/list", { threadId, limit: 1 })
      .catch(ifRefused({ data: [] }));
    if (data.length) timeline.note(warningNote(QUEUED_ELSEWHERE));
    return data.length > 0;
  }
}
