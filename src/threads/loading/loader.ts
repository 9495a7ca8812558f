import { isDeepStrictEqual } from "node:util";
import { Emitter } from "../../base/emitter";
import type { AccessRules } from "../../checkout/accessRules";
import type { Checkout } from "../../checkout/checkout";
import { BrokenConfig } from "../../checkout/config";
import { editorTools, type Snapshot } from "../../context";
import { accessOption } from "../../messages/access";
import type { Unavailable } from "../../messages/view";
import type { LoadedThread, LoadParams, Turn } from "../../protocol/threads";
import { ifRefused, RequestRefused } from "../../server/errors";
import type { ThreadHooks } from "../../server/hooks/endpoint";
import type { Link } from "../../server/server";
import { excessOf } from "../access/grant";
import { levelOf } from "../access/profiles";
import { sandboxNote } from "../access/sandboxNote";
import type { Reporter } from "../events";
import type { Identity } from "../identity";
import type { ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";
import { warningNote } from "../transcript/asides";
import type { Timeline } from "../transcript/timeline";
import type { Running } from "../turns/running";
import { applyLevel, changeAccess, isSame, type WithAccess } from "./accessUpdate";
import type { Content, ContextReader } from "./contextReader";
import { isUnknownThread, ThreadUnavailable, whyUnavailable, WrongAccess } from "./errors";
import { leanInstructions } from "./leanProfile";
import { hasWork, type Loaded } from "./loaded";
import { type LoadPlan, planAccess, planLoad } from "./plan";
import { resumeThread } from "./resume";

const OLD_ENVIRONMENT =
  "Commands keep the earlier environment variables until those that are running have ended or been stopped.";

interface Needs extends Pick<ThreadServices, "server" | "tasks"> {
  checkout: Pick<Checkout, "config" | "environment" | "isPresent" | "worktree">;
  settings: ThreadSettings;
  identity: Identity;
  contextReader: ContextReader;
  running: Running;
  timeline: Pick<Timeline, "refresh" | "note">;
  report: Reporter;
  ownHooks: ThreadHooks;
}

interface LoadOptions {
  /** The message that it is loaded for. */
  content?: Content;
  /** One that has just been read, which saves reading another. */
  snapshot?: Snapshot;
  forReview?: boolean;
  signal?: AbortSignal;
}

/** A loaded thread, with the settings that we gave it. One is undefined while we cannot be sure what Codex has. */
interface Current extends WithAccess {
  fingerprint?: string;
  variables?: LoadPlan["variables"];
  folders?: string[];
}

/** Has Codex hold a thread with the instructions, access and profile that it should have now. */
export class Loader {
  private current: Current | undefined;
  private obstacle: Unavailable | null = null;
  private readonly rejoined;
  /** A resume has met a turn that went on without us. */
  readonly onRejoin;

  constructor(private readonly needs: Needs) {
    this.rejoined = new Emitter<{ threadId: string; turn: Turn }>(needs.tasks);
    this.onRejoin = this.rejoined.event;
  }

  get loaded(): Loaded | undefined {
    return this.current;
  }

  /** Why the thread takes no messages. */
  get unavailable(): Unavailable | null {
    return this.obstacle;
  }

  /** The loaded thread may write anywhere, whatever has been chosen for its next turn. */
  get unsandboxed(): boolean {
    const { access, reply } = this.current ?? {};
    return access?.policy.writesAnywhere ?? reply?.sandbox.type === "dangerFullAccess";
  }

  /** The sandbox of the loaded thread lets a command write nothing. */
  get readOnly(): boolean {
    const policy = this.current?.access?.policy;
    return !!policy && (policy.level ?? levelOf(policy.permissions)) === "read";
  }

  /** Loads or reloads the thread as needed, and returns the snapshot that it went by. Call it under the thread's lock. */
  async ensure(options: LoadOptions = {}): Promise<{ loaded: Loaded; snapshot: Snapshot }> {
    try {
      const result = await this.bringUpToDate(options);
      // Whoever had the thread meanwhile may have added to it.
      if (this.obstacle) await this.needs.timeline.refresh();
      this.obstacle = null;
      return result;
    } catch (error) {
      if (error instanceof ThreadUnavailable) this.obstacle = error.why;
      throw error;
    } finally {
      this.needs.report.changed();
    }
  }

  /** What `turn/start` has to add when the folders have changed and the reload has to wait for running commands. */
  turnOverrides(): { runtimeWorkspaceRoots?: string[] } {
    const { current } = this;
    const { folders } = this.needs.settings;
    if (!current || isDeepStrictEqual(current.folders, folders)) return {};
    // This request may fail, so every turn repeats the folders until the thread has been reloaded.
    current.folders = current.fingerprint = undefined;
    return { runtimeWorkspaceRoots: folders };
  }

  /** The user's choice, the folders or the config have changed since Codex was told the thread's access. */
  async accessIsOutdated(): Promise<boolean> {
    const { connection, access } = this.current ?? {};
    if (!connection || !access) return false;
    try {
      const rules = await this.needs.checkout.config.read(connection);
      return !isSame(planAccess(this.needs.settings, rules), access);
    } catch (error) {
      if (error instanceof WrongAccess || error instanceof BrokenConfig) return true;
      throw error;
    }
  }

  /** Frees the thread and its sub-agents for other processes. */
  async release(): Promise<void> {
    for (const threadId of this.needs.running.state.agents.keys()) {
      await this.current?.connection.request("thread/unsubscribe", { threadId });
    }
    await this.unload();
  }

  /** Codex has let go of the thread by itself. */
  forget(): void {
    this.current = undefined;
  }

  markUnavailable(why: Unavailable | null): void {
    this.obstacle = why;
    this.needs.report.changed();
  }

  private async bringUpToDate({ content, forReview, signal, ...given }: LoadOptions) {
    const { server, checkout, contextReader, settings, running, timeline, ownHooks } = this.needs;
    // Codex would load the thread without a warning, and its commands would fail.
    if (!checkout.isPresent) await checkout.worktree?.present();
    let snapshot = given.snapshot ?? (await contextReader.read(content));
    signal?.throwIfAborted();
    const link = await server.connect();
    if (this.current?.connection !== link.connection) this.current = undefined;
    if (this.current && running.state.turn) return { loaded: this.current, snapshot };

    const planFor = async (rules: AccessRules) =>
      planLoad(settings, rules, forReview ? snapshot.reviewLoad : snapshot.load, {
        hooks: await ownHooks.config(),
        environment: checkout.environment.plan(rules.config, link),
        forReview,
      });
    const rules = await checkout.config.recent(link.connection);
    let plan = await planFor(rules);
    let loaded = this.current;
    // A reload would end whatever is still running.
    if (!loaded || (loaded.fingerprint !== plan.fingerprint && !(await hasWork(loaded, running.state)))) {
      loaded = await this.load(link, plan);
      if (loaded.reply.thread.status.type === "active") return { loaded, snapshot };

      // A start with write access makes Codex trust the folder, and only then read the folder's own config.
      const rulesNow = await checkout.config.read(link.connection);
      if (rulesNow !== rules) snapshot = await contextReader.read(content);
      plan = await planFor(rulesNow);
      if (plan.fingerprint !== loaded.fingerprint) loaded = await this.load(link, plan);
    }
    if (!isSame(loaded.access, plan.access)) {
      loaded.fingerprint = loaded.access = undefined;
      await changeAccess(loaded, plan.access, { readBack: settings.hasSandboxNote });
    }
    if (loaded.variables && !isDeepStrictEqual(loaded.variables, plan.variables)) {
      timeline.note(warningNote(OLD_ENVIRONMENT));
    }
    const newFolders = isDeepStrictEqual(loaded.folders, settings.folders) ? undefined : settings.folders;
    if (settings.hasSandboxNote) loaded.notes = sandboxNote(loaded.grant, newFolders);
    return { loaded, snapshot };
  }

  private async load(link: Link, plan: LoadPlan): Promise<Current> {
    const { params, access, context, variables, fingerprint } = plan;
    const { identity, settings } = this.needs;
    // A thread that was started ahead of its first message cannot be reloaded, so another takes its place.
    const wasStartedAhead = this.current !== undefined && this.current.threadId !== identity.threadId;
    await this.unload();

    const storedId = await identity.readThreadId();
    const resumed = storedId && !wasStartedAhead ? await this.resume(link, storedId, params) : undefined;
    const reply = resumed ?? (await this.start(link, params));
    // A resume of a running thread ignores our config, so its instructions are not known.
    const isActive = reply.thread.status.type === "active";
    const inEffect = isActive ? { ...context, fingerprint: "", native: {}, delegated: {} } : context;
    const loaded: Current = {
      connection: link.connection,
      codexHome: link.codexHome,
      attached: link.attached,
      threadId: reply.thread.id,
      reply,
      grant: reply,
      context: inEffect,
    };
    this.current = loaded;
    if (settings.hasSandboxNote) loaded.notes = sandboxNote(reply);
    if (resumed) await identity.markStarted(loaded.threadId);
    if (isActive) return loaded;

    const excess = excessOf(reply, access.policy);
    if (excess) {
      await this.unload();
      throw new WrongAccess(
        `Codex gave this thread ${excess}, which is more than “${accessOption(settings.access).label}” allows. ` +
          "Choose another access, or close the thread in any other client, then try again.",
      );
    }
    await Promise.all([applyLevel(loaded, access), this.checkHooks(loaded)]);
    return Object.assign(loaded, { fingerprint, variables, folders: access.folders });
  }

  /** Codex skips a hook without a word if it is off or untrusted. */
  private async checkHooks(loaded: Loaded): Promise<void> {
    const { connection, threadId } = loaded;
    const { data } = await connection.request("hooks/list", { threadId }).catch(ifRefused({ data: [] }));
    loaded.hooksProblem = this.needs.ownHooks.check(data.flatMap(({ hooks }) => hooks));
  }

  private async unload(): Promise<void> {
    const { current } = this;
    this.current = undefined;
    await current?.connection.request("thread/unsubscribe", { threadId: current.threadId });
  }

  private start({ connection }: Link, params: LoadParams): Promise<LoadedThread> {
    const { profile, hasEditorTools } = this.needs.settings;
    return connection.request("thread/start", {
      ...params,
      baseInstructions: profile === "lean" ? leanInstructions : undefined,
      dynamicTools: hasEditorTools ? editorTools : undefined,
    });
  }

  /** Undefined for a thread whose first turn never reached Codex. */
  private async resume(link: Link, threadId: string, params: LoadParams): Promise<LoadedThread | undefined> {
    const { identity, running } = this.needs;
    try {
      const reply = await resumeThread(link, threadId, params, (goal) =>
        running.apply({ type: "goalRead", goal }),
      );
      const turn = reply.initialTurnsPage?.data[0];
      if (turn?.status === "inProgress" && reply.thread.status.type === "active") {
        this.rejoined.fire({ threadId, turn });
      }
      return reply;
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      if (isUnknownThread(error) && !identity.started) return undefined;
      const why = whyUnavailable(error);
      if (why.cause === "elsewhere") await identity.markStarted(threadId);
      throw new ThreadUnavailable(why);
    }
  }
}
