import { type Disposable, Emitter } from "vscode-jsonrpc/node";
import type { Store } from "../base/store";
import type { ThreadChanges } from "../changes";
import type { Snapshot, ThreadContext, ThreadLoad } from "../context";
import type { AccessChoice } from "../messages/access";
import type { Activity, Profile, Unavailable } from "../messages/view";
import type { RequestParams } from "../protocol/requests";
import type { Turn } from "../protocol/threads";
import type { Session } from "../session/session";
import { policyFor } from "./access/policy";
import { Requests } from "./approvals/approvals";
import { answersIn } from "./approvals/question";
import type { Attachment } from "./composer/attachment";
import { Draft } from "./composer/draft";
import { titleFrom } from "./composer/messageInput";
import { Closed, type Loaded, Loader } from "./loading/loader";
import { Readiness } from "./loading/preloader";
import type { Cached, ThreadRecord } from "./records";
import { Timeline } from "./transcript/timeline";
import { type Preparation, Turns } from "./turns/control";
import { Goal } from "./turns/goal";
import { TurnMeter } from "./turns/meter";
import { Courier } from "./turns/sender";

/** One open thread: its parts, and the settings that they share. The work is in the parts. */
export class Thread {
  readonly store: Store;
  readonly context: ThreadContext;
  readonly changes: ThreadChanges;
  readonly draft: Draft;
  readonly courier: Courier;
  readonly requests: Requests;
  readonly timeline: Timeline;
  readonly loader = new Loader(this);
  readonly turns = new Turns(this);
  readonly goal = new Goal(this);
  readonly readiness = new Readiness(this);
  /** The names of its sub-agents, by their thread ids. */
  readonly agents = new Map<string, string>();
  unavailable: Unavailable | null = null;
  name: string | undefined;
  meter: TurnMeter | undefined;
  /** How full the model's context window is. */
  window: ThreadRecord["window"];
  /** How many panels show it. */
  watchers = 0;
  private readonly didChange = new Emitter<void>();
  readonly onChange = this.didChange.event;

  constructor(
    readonly session: Session,
    readonly key: string,
    readonly record: Cached<ThreadRecord>,
  ) {
    this.window = record.value.window;
    this.store = session.store.thread(key);
    this.context = session.checkout.context.thread(this.store);
    this.changes = session.checkout.changes.thread(this.store, {
      running: async () => (await this.turns.terminals()).map(({ itemId }) => itemId),
      stop: (itemIds) => this.turns.endCommands(itemIds),
    });
    this.changes.onChange(() => this.changed());
    this.timeline = new Timeline(this);
    this.courier = new Courier(this);
    this.draft = new Draft(this.store, {
      changed: () => {
        this.changed();
        this.readiness.typed();
      },
      outboxIsStored: () =>
        this.courier.outbox.save().then(
          () => true,
          () => false,
        ),
    });
    this.requests = new Requests(session.folder, {
      changed: () => this.changed(),
      answering: async (request, answer, reason) => {
        const said = answersIn(request, answer);
        if (said) this.timeline.note({ kind: "note", icon: "question", text: said });
        await this.changes.answered(request, answer);
        // Steered in first, so that the model reads the reason together with the refusal.
        if (reason.trim()) await this.courier.send(reason, [], true);
      },
      cutOff: (typed) => this.draft.restore(typed, []),
    });
  }

  get id(): string | undefined {
    return this.loader.current?.threadId ?? this.record.value.threadId;
  }

  get title(): string {
    const { info, transcript } = this.timeline;
    const first = transcript.rows.find((row) => row.kind === "user");
    return (
      this.name ??
      info?.name ??
      (titleFrom(info?.preview ?? first?.text ?? "") || (first?.chips[0]?.label ?? ""))
    );
  }

  /** Its own folder, then the others of the window that it takes in. */
  get folders(): string[] {
    const open = this.session.host.workspaceFolders();
    return [this.session.folder, ...this.record.value.otherFolders.filter((folder) => open.includes(folder))];
  }

  get access(): AccessChoice {
    const { access = this.session.settings.access, permissions } = this.record.value.options;
    return { access, permissions };
  }

  /** The next turn may write anywhere. */
  get fullAccess(): boolean {
    const { rules } = this.session.checkout.config;
    return rules ? !!policyFor(this.access, rules)?.writesAnywhere : this.access.access === "full";
  }

  /** The profile and the tools are fixed at the first turn. A thread that began elsewhere has neither. */
  get profile(): Profile {
    const { options, threadId } = this.record.value;
    return options.profile ?? (threadId ? "standard" : this.session.settings.profile);
  }

  get hasEditorTools(): boolean {
    const { editorTools, threadId } = this.record.value;
    return threadId ? !!editorTools : this.session.host.contextSettings(this.session.folder).editorTools;
  }

  /** A thread with no choice of its own starts with the last one made in the folder. */
  get modelChoice(): { model?: string; effort?: string } {
    const { options, threadId } = this.record.value;
    const { model, effort } =
      (threadId ?? options.model ?? options.effort) ? options : this.session.record.value;
    return { model, effort };
  }

  get activity(): Extract<Activity, "waiting" | "running"> | undefined {
    return this.requests.cards.length ? "waiting" : this.turns.running ? "running" : undefined;
  }

  /** The draft or a message exists only in memory, since storing it failed. */
  get unstored(): boolean {
    return this.draft.unstored || this.courier.outbox.unstored;
  }

  changed(): void {
    this.didChange.fire();
  }

  /** For work that nobody waits for. */
  inBackground(work: Promise<unknown>): void {
    this.session.inBackground(work);
  }

  watch(): Disposable {
    if (this.watchers++ === 0) this.inBackground(this.readiness.show());
    this.changed();
    return {
      dispose: () => {
        this.watchers--;
        this.changed();
      },
    };
  }

  readContext(
    { text, attachments }: { text: string; attachments: Attachment[] } = this.draft,
  ): Promise<Snapshot> {
    return this.context.read({
      text,
      otherFolders: this.folders.slice(1),
      attachedPaths: attachments.flatMap(({ kind, path }) => (path && kind !== "image" ? path : [])),
      contextWindow:
        this.window?.size ?? this.session.checkout.config.values?.model_context_window ?? undefined,
      withoutBundledSkills: this.profile === "lean",
    });
  }

  async load(context: ThreadLoad): Promise<Loaded> {
    try {
      const loaded = await this.loader.ensure(context);
      // Whoever had the thread meanwhile may have added to it.
      if (this.unavailable) await this.timeline.refresh();
      this.unavailable = null;
      return loaded;
    } catch (error) {
      if (error instanceof Closed) this.unavailable = error.unavailable;
      throw error;
    } finally {
      this.changed();
    }
  }

  checkpoint(): Promise<void> {
    return this.changes.beforeTurn(this.folders, { fullAccess: this.fullAccess });
  }

  /** Codex repeats the open requests of a turn that went on without us, but does not announce their items again. */
  rejoin(threadId: string, turn: Turn): void {
    for (const item of turn.items) this.requests.expect(item);
    this.changes.rejoin(threadId, turn, this.folders, { fullAccess: this.fullAccess });
  }

  /** Starts a turn of any kind. */
  async runTurn(sentAt: number, prepare: Preparation): Promise<void> {
    this.timeline.remarks = [];
    try {
      await this.turns.begin(async (signal) => {
        const request = await prepare(signal);
        this.meter = new TurnMeter(sentAt, performance.now());
        return request;
      });
    } catch (error) {
      if (!this.turns.running) this.changes.turnNotStarted();
      throw error;
    }
  }

  turnSettings({
    reply,
  }: Loaded): Pick<RequestParams["turn/start"], "model" | "effort" | "summary" | "collaborationMode"> {
    const { model, effort } = this.modelChoice;
    const { options, usedPlanMode } = this.record.value;
    const {
      checkout: { config: configuration },
      account,
    } = this.session;
    // Codex asks for none by itself. Another provider may refuse one, as OpenAI does for most API keys.
    const welcome = reply.modelProvider === "openai" && account.type === "chatgpt";
    const summary = welcome && !configuration.values?.model_reasoning_summary ? "auto" : undefined;
    if (!usedPlanMode) return { model, effort, summary };
    const settings = {
      model: model ?? reply.model,
      reasoning_effort: effort ?? reply.reasoningEffort ?? null,
      developer_instructions: null,
    };
    return { summary, collaborationMode: { mode: options.plan ? "plan" : "default", settings } };
  }

  /** Ties this thread to Codex's, before the first turn, so that a crash cannot part them. */
  async claim(threadId: string): Promise<void> {
    if (this.record.value.threadId === threadId) return;
    const { profile, hasEditorTools: editorTools, modelChoice } = this;
    await Promise.all([
      this.record.update(({ options }) => ({
        threadId,
        editorTools,
        options: { ...options, ...modelChoice, profile },
      })),
      this.session.store.fileUnder(threadId, this.key),
      this.session.record.value.used ?? this.session.remember(() => ({ used: true })),
    ]);
  }

  async markStarted(threadId: string): Promise<void> {
    if (this.record.value.started) return;
    await Promise.all([
      this.record.update(() => ({ threadId, started: true })),
      this.session.listAsDraft(this.key, false),
    ]);
  }

  async dispose(): Promise<void> {
    this.readiness.dispose();
    this.didChange.dispose();
    await Promise.allSettled([
      this.draft.flush(),
      this.courier.outbox.save(),
      this.timeline.save(),
      this.record.flush(),
      this.changes.dispose(),
    ]);
  }
}
