import { setTimeout as sleep } from "node:timers/promises";
import { editorTools, type ThreadLoad } from "../context";
import type { Closure } from "../messages/view";
import type { LoadedThread, LoadParams } from "../protocol/threads";
import type { Connection } from "../server/connection";
import { RequestRefused } from "../server/errors";
import type { Link } from "../server/server";
import { policyFor, turnPolicy } from "./access";
import { leanConfig, leanInstructions } from "./leanProfile";
import type { Thread } from "./thread";

export interface Loaded {
  link: Link;
  threadId: string;
  reply: LoadedThread;
  context: ThreadLoad;
  /** What it was loaded for. Undefined when Codex had it loaded already, or a turn has changed its sandbox. */
  wish: string | undefined;
}

/** The thread cannot take messages. */
export class Closed extends Error {
  constructor(readonly closure: Closure) {
    super(closure.detail);
  }
}

const refused = (error: unknown, pattern: RegExp) =>
  error instanceof RequestRefused && pattern.test(error.message);
/** An empty rollout is what a kill leaves at the very start of a first turn. */
export const isUnknownThread = (error: unknown) =>
  refused(
    error,
    /no rollout found|rollout at .* is empty|not materialized|thread not (loaded|found)|list is not supported yet/,
  );

function closureFor(error: RequestRefused): Closure {
  if (refused(error, /active writer/)) {
    return {
      cause: "elsewhere",
      detail: "Another window or the Codex CLI is writing to it. Close it there, or fork it.",
    };
  }
  if (refused(error, /is archived/)) return { cause: "archived", detail: "Restore it to carry on." };
  if (isUnknownThread(error)) {
    return { cause: "gone", detail: "It was deleted, or belongs to another CODEX_HOME." };
  }
  return { cause: "failed", detail: error.message };
}

/** A thread takes a moment to close, and a window that reloads a moment to let go of it. */
const patienceMs = (error: RequestRefused) =>
  refused(error, /is closing/) ? 15_000 : refused(error, /active writer/) ? 1500 : 0;

/** Has Codex hold a thread with the instructions, access and profile that it should have now. */
export class Loader {
  current: Loaded | undefined;
  /** The sandbox in effect, which a turn can replace until the next load, and the access that it stands for. */
  private sandbox: { type: string; reach: string | undefined } | undefined;

  constructor(private readonly thread: Thread) {}

  /** Callers take turns: see `Courier.exclusively`. */
  async ensure(context: ThreadLoad): Promise<Loaded> {
    const link = await this.thread.session.server.connect();
    if (this.current?.link !== link) this.current = undefined;
    const [wish, reach] = [this.wish(context), this.reach()];
    if (this.current) {
      // A reload would end whatever is still running.
      if (this.current.wish === wish || (await this.thread.turns.anythingRunning())) return this.current;
    }
    const params = await this.params(link.connection, context);
    const { record } = this.thread;
    const wasAhead = this.current !== undefined && this.current.threadId !== record.value.threadId;
    await this.unload();

    const threadId = record.value.threadId ?? (await record.stored()).threadId;
    const resumed = threadId && !wasAhead ? await this.resume(link, threadId, params) : undefined;
    const reply = resumed ?? (await this.start(link.connection, params));
    const rejoined = reply.thread.status.type === "active";
    this.sandbox = { type: reply.sandbox.type, reach: rejoined ? undefined : reach };
    this.current = {
      link,
      threadId: reply.thread.id,
      reply,
      context: rejoined ? { ...context, fingerprint: "", native: {}, delegated: {} } : context,
      wish: rejoined ? undefined : wish,
    };
    if (resumed) await this.thread.markStarted(reply.thread.id);
    return this.current;
  }

  /** What `turn/start` has to add, so that a change of access holds even where a reload had to wait. */
  turnOverrides() {
    const config = this.thread.session.configuration.latest;
    if (!config || this.sandbox?.reach === this.reach()) return {};
    const overrides = turnPolicy(policyFor(this.thread.access, config), this.thread.folders);
    // With no reach, every turn says it again: this one may never arrive.
    this.sandbox = { type: overrides.sandboxPolicy.type, reach: undefined };
    if (this.current) this.current.wish = undefined;
    return overrides;
  }

  get unsandboxed(): boolean {
    return this.current !== undefined && this.sandbox?.type === "dangerFullAccess";
  }

  /** Frees the thread for other processes. */
  async unload(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.link.connection.request("thread/unsubscribe", { threadId: current.threadId });
  }

  async params(connection: Connection, context: ThreadLoad): Promise<LoadParams> {
    const { session, access, folders, profile } = this.thread;
    return {
      cwd: session.folder,
      runtimeWorkspaceRoots: folders.length > 1 ? folders : undefined,
      ...policyFor(access, await session.configuration.read(connection)),
      config: { ...(profile === "lean" && leanConfig), ...context.config, thread_unload_delay_secs: 0 },
    };
  }

  private wish(context: ThreadLoad): string {
    return JSON.stringify([
      context.fingerprint,
      this.reach(),
      this.thread.profile,
      this.thread.hasEditorTools,
    ]);
  }

  private reach(): string {
    return JSON.stringify([this.thread.access, this.thread.folders]);
  }

  private start(connection: Connection, params: LoadParams): Promise<LoadedThread> {
    return connection.request("thread/start", {
      ...params,
      baseInstructions: this.thread.profile === "lean" ? leanInstructions : undefined,
      dynamicTools: this.thread.hasEditorTools ? editorTools : undefined,
    });
  }

  /** Undefined for a thread whose first turn never got through. */
  private async resume({ connection, attached }: Link, threadId: string, params: LoadParams) {
    const began = Date.now();
    for (;;) {
      try {
        // Nothing else has the items of a running turn that have not ended.
        const initialTurnsPage = attached ? ({ limit: 1, itemsView: "full" } as const) : undefined;
        const reply = await connection.request("thread/resume", {
          threadId,
          ...params,
          excludeTurns: true,
          initialTurnsPage,
        });
        const turn = reply.initialTurnsPage?.data[0];
        if (turn?.status === "inProgress" && reply.thread.status.type === "active") {
          this.thread.rejoin(threadId, turn);
        }
        return reply;
      } catch (error) {
        if (!(error instanceof RequestRefused)) throw error;
        if (isUnknownThread(error) && !this.thread.record.value.started) return undefined;
        const closure = closureFor(error);
        if (Date.now() - began >= patienceMs(error)) {
          if (closure.cause === "elsewhere") await this.thread.markStarted(threadId);
          throw new Closed(closure);
        }
      }
      await sleep(25);
    }
  }
}
