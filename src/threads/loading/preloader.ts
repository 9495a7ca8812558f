import { BrokenConfig } from "../../checkout/config";
import type { Snapshot } from "../../context";
import type { ThreadView } from "../../messages/view";
import { ifRefused, RequestRefused } from "../../server/errors";
import type { Thread } from "../thread";
import { warningNote } from "../transcript/asides";
import { Closed, WrongAccess } from "./loader";

const TYPING_PAUSE_MS = 300;
const QUEUED_ELSEWHERE =
  "Another Codex client has queued messages in this thread. They go when you send yours.";

/** Does ahead of time what Send would otherwise wait for, and brings a thread back after a lost server. */
export class Readiness {
  /** The transcript has yet to be read, or may have missed something. */
  loading = true;
  /** What the composer says about the context of the next message. */
  preview: ThreadView["context"] = null;
  private timer: NodeJS.Timeout | undefined;
  private disposed = false;

  constructor(private readonly thread: Thread) {}

  /** The thread has come into view. */
  async show(): Promise<void> {
    if (this.thread.loader.current && !this.loading) this.refreshSoon();
    else await this.reconnect();
  }

  /** Reads the thread, takes its lock, and finds out what became of messages and turns meanwhile. */
  reconnect(): Promise<void> {
    const { courier, timeline, loader, turns, session } = this.thread;
    return courier.exclusively(async () => {
      try {
        if (this.disposed) return;
        // A new message may have got here first, and loaded the thread.
        if (loader.current && !this.loading && !this.thread.unavailable) return await courier.resolveDoubts();
        const { attached } = await session.server.connect();
        await timeline.refresh();
        this.loading = false;
        await this.warm(await this.thread.readContext());
        await courier.resolveDoubts();
        const loaded = this.thread.loader.current;
        if (attached && loaded) await timeline.refresh();

        const last = timeline.lastStoredTurn;
        if (attached && loaded && last?.status === "inProgress" && !timeline.transcript.hasEnded(last.id)) {
          turns.rejoin(loaded.threadId, last.id);
        }
        if (attached) await turns.refreshBackground();
      } catch (error) {
        // Any other failure is the server's, which has a screen of its own.
        if (error instanceof RequestRefused)
          this.thread.unavailable = { cause: "failed", detail: error.message };
        throw error;
      } finally {
        this.thread.changed();
      }
    });
  }

  typed(): void {
    const { draft, record, session, key, changes, folders } = this.thread;
    if (draft.empty) return;
    if (!record.value.started) this.thread.inBackground(session.listAsDraft(key, true));
    if (!this.thread.turns.running) changes.prepare(folders);
    this.refreshSoon();
  }

  /** Something that the context depends on may have changed. */
  refreshSoon(): void {
    clearTimeout(this.timer);
    if (this.disposed) return;
    this.timer = setTimeout(() => this.thread.inBackground(this.refresh()), TYPING_PAUSE_MS);
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.timer);
  }

  private async refresh(): Promise<void> {
    const { timer, thread } = this;
    if (!thread.watchers || thread.unavailable || thread.session.server.status.state !== "ready") return;
    // Read before it is our turn, so that Send does not have to wait for it. A later refresh overtakes this one.
    const snapshot = await thread.readContext();
    await thread.courier.exclusively(async () => timer === this.timer && this.warm(snapshot));
  }

  /** A resume sets off the messages that another client has left in Codex's own queue. */
  private async loadingWouldStartTurn(): Promise<boolean> {
    const { loader, record, session, timeline } = this.thread;
    const { threadId } = record.value;
    if (loader.current || !threadId || timeline.info?.status.type === "active") return false;
    const { connection } = await session.server.connect();
    const { data } = await connection
      .request("thread/queue/list", { threadId, limit: 1 })
      .catch(ifRefused({ data: [] }));
    if (data.length) timeline.note(warningNote(QUEUED_ELSEWHERE));
    return data.length > 0;
  }

  private async warm(snapshot: Snapshot): Promise<void> {
    const { thread } = this;
    thread.inBackground(thread.session.hooks.refresh());
    // Starting a thread makes Codex trust the folder, which waits for the user's first message there.
    const mayStart = thread.session.record.value.used && !thread.session.account.signIn;
    const wanted = !this.disposed && !thread.turns.running && (thread.record.value.threadId ?? mayStart);
    if (wanted && !(await this.loadingWouldStartTurn())) {
      await thread.load(snapshot.load).catch((error: unknown) => {
        if (!(error instanceof Closed || error instanceof BrokenConfig || error instanceof WrongAccess)) {
          throw error;
        }
      });
    }
    const { sources, nextTokens, offerCompact } = await thread.context.inspect(
      snapshot,
      thread.loader.current?.context,
    );
    const inForce = sources.filter(({ state }) => state === "current" || state === "next");
    this.preview = { sources: inForce.length, tokens: nextTokens, offerCompact };
    thread.changed();
  }
}
