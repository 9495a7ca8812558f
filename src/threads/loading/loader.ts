import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { BrokenConfig } from "../../checkout/config";
import { editorTools, type ThreadLoad } from "../../context";
import { accessOption } from "../../messages/access";
import type { Unavailable } from "../../messages/view";
import type { AccessUpdate } from "../../protocol/access";
import type { LoadedThread, LoadParams } from "../../protocol/threads";
import type { Connection } from "../../server/connection";
import { RequestRefused } from "../../server/errors";
import type { Link } from "../../server/server";
import { accessParams, excessOf, loadParams, sandboxPolicy } from "../access/grant";
import { type Policy, policyFor } from "../access/policy";
import type { Thread } from "../thread";
import { leanConfig, leanInstructions } from "./leanProfile";

export interface Loaded {
  link: Link;
  threadId: string;
  reply: LoadedThread;
  context: ThreadLoad;
  /** What it was loaded for. Undefined when Codex had it loaded already, or its access has changed since. */
  wish?: string;
  /** The access and the folders that Codex was last told, if it was by us. */
  access?: Wish["access"];
  folders?: string[];
}

interface Wish {
  /** With the config's tables that give it its meaning. */
  access: { policy: Policy; tables: unknown[]; folders: string[] };
  params: LoadParams;
  /** Differs when the thread has to be loaded again. */
  id: string;
}

/** The thread would not have the access that the user chose, so no turn may start. */
export class WrongAccess extends Error {}

/** The thread cannot take messages. */
export class Closed extends Error {
  constructor(readonly unavailable: Unavailable) {
    super(unavailable.detail);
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

function whyUnavailable(error: RequestRefused): Unavailable {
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

  constructor(private readonly thread: Thread) {}

  /** Callers take turns: see `Courier.exclusively`. */
  async ensure(context: ThreadLoad): Promise<Loaded> {
    const { session, turns } = this.thread;
    const link = await session.server.connect();
    if (this.current?.link !== link) this.current = undefined;
    if (this.current && turns.activeId !== undefined) return this.current;

    let wish = await this.wish(link.connection, context);
    let loaded = this.current;
    // A reload would end whatever is still running.
    if (!loaded || (loaded.wish !== wish.id && !(await turns.anythingRunning()))) {
      loaded = await this.load(link, wish, context);
      if (loaded.reply.thread.status.type === "active") return loaded;

      // A start with write access makes Codex trust the folder, and only then read the folder's own config.
      wish = await this.wish(link.connection, context);
      if (wish.id !== loaded.wish) loaded = await this.load(link, wish, context);
    }
    if (JSON.stringify(loaded.access) !== JSON.stringify(wish.access)) {
      loaded.wish = loaded.access = undefined;
      await this.update(loaded, accessParams(wish.access.policy));
      await this.narrow(loaded, wish.access);
    }
    return loaded;
  }

  /** What `turn/start` has to add, so that a change of folders holds even where a reload had to wait. */
  turnOverrides(): { runtimeWorkspaceRoots?: string[] } {
    const { current, thread } = this;
    if (!current || isDeepStrictEqual(current.folders, thread.folders)) return {};
    // Every turn says it again: this one may never arrive.
    current.folders = current.wish = undefined;
    return { runtimeWorkspaceRoots: thread.folders };
  }

  get unsandboxed(): boolean {
    return (
      this.current?.access?.policy.writesAnywhere ?? this.current?.reply.sandbox.type === "dangerFullAccess"
    );
  }

  /** Frees the thread for other processes. */
  async unload(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.link.connection.request("thread/unsubscribe", { threadId: current.threadId });
  }

  /** The user's choice, the folders or the config have changed since Codex was told the thread's access. */
  async accessIsOutdated(): Promise<boolean> {
    const { link, access } = this.current ?? {};
    if (!link || !access) return false;
    const wanted = await this.wantedAccess(link.connection).catch((error: unknown) => {
      if (!(error instanceof WrongAccess || error instanceof BrokenConfig)) throw error;
    });
    return JSON.stringify(wanted) !== JSON.stringify(access);
  }

  /** Reads the config afresh, so that a new deny rule holds from the next turn. */
  private async wantedAccess(connection: Connection): Promise<Wish["access"]> {
    const rules = await this.thread.session.checkout.config.read(connection);
    const { access: choice, folders } = this.thread;
    const policy = policyFor(choice, rules);
    if (!policy) {
      throw new WrongAccess(
        `“${accessOption(choice).label}” is not available under your Codex config or your organisation's policy. ` +
          "Choose another access, then try again.",
      );
    }
    return { policy, tables: [rules.config.permissions, rules.config.sandbox_workspace_write], folders };
  }

  async wish(connection: Connection, context: ThreadLoad): Promise<Wish> {
    const access = await this.wantedAccess(connection);
    const { policy, folders } = access;
    const { session, profile, hasEditorTools } = this.thread;
    const params = {
      cwd: session.folder,
      runtimeWorkspaceRoots: folders.length > 1 ? folders : undefined,
      ...loadParams(policy),
      config: {
        ...(profile === "lean" && leanConfig),
        ...context.config,
        thread_unload_delay_secs: 0,
      },
    };
    return { access, params, id: JSON.stringify([context.fingerprint, access, profile, hasEditorTools]) };
  }

  private async load(link: Link, { params, access, id }: Wish, context: ThreadLoad): Promise<Loaded> {
    const { record, folders } = this.thread;
    const wasAhead = this.current !== undefined && this.current.threadId !== record.value.threadId;
    await this.unload();

    const threadId = record.value.threadId ?? (await record.stored()).threadId;
    const resumed = threadId && !wasAhead ? await this.resume(link, threadId, params) : undefined;
    const reply = resumed ?? (await this.start(link.connection, params));
    const loaded: Loaded = { link, threadId: reply.thread.id, reply, context };
    this.current = loaded;
    if (resumed) await this.thread.markStarted(loaded.threadId);
    if (reply.thread.status.type === "active") {
      loaded.context = { ...context, fingerprint: "", native: {}, delegated: {} };
      return loaded;
    }

    const excess = excessOf(reply, access.policy);
    if (excess) {
      await this.unload();
      throw new WrongAccess(
        `Codex gave this thread ${excess}, which is more than “${accessOption(this.thread.access).label}” allows. ` +
          "Choose another access, or close the thread in any other client, then try again.",
      );
    }
    await this.narrow(loaded, access);
    return Object.assign(loaded, { wish: id, folders });
  }

  private async narrow(loaded: Loaded, access: Wish["access"]): Promise<void> {
    const { level } = access.policy;
    if (level) await this.update(loaded, { sandboxPolicy: sandboxPolicy(level, access.folders) });
    loaded.access = access;
  }

  /** Unlike a load, an update is refused if it cannot be granted as asked. */
  private async update({ link, threadId }: Loaded, settings: AccessUpdate): Promise<void> {
    try {
      await link.connection.request("thread/settings/update", { threadId, ...settings });
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      throw new WrongAccess(`Codex refused this access: ${error.message}. Choose another, then try again.`);
    }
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
    const request = { threadId, ...params, excludeTurns: true } as const;
    const withoutGoals = { ...request, config: { ...params.config, "features.goals": false } };
    for (;;) {
      try {
        await this.thread.goal.holdBack(connection, threadId, () =>
          connection.request("thread/resume", withoutGoals),
        );
        // Nothing else has the items of a running turn that have not ended.
        const initialTurnsPage = attached ? ({ limit: 1, itemsView: "full" } as const) : undefined;
        const reply = await connection.request("thread/resume", { ...request, initialTurnsPage });
        const turn = reply.initialTurnsPage?.data[0];
        if (turn?.status === "inProgress" && reply.thread.status.type === "active") {
          this.thread.rejoin(threadId, turn);
        }
        return reply;
      } catch (error) {
        if (!(error instanceof RequestRefused)) throw error;
        if (isUnknownThread(error) && !this.thread.record.value.started) return undefined;
        const unavailable = whyUnavailable(error);
        if (Date.now() - began >= patienceMs(error)) {
          if (unavailable.cause === "elsewhere") await this.thread.markStarted(threadId);
          throw new Closed(unavailable);
        }
      }
      await sleep(25);
    }
  }
}
