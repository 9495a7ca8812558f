import type { Cached } from "../base/cached";
import { type Disposable, Emitter, type Event } from "../base/emitter";
import type { Move } from "../base/moves";
import type { ThreadChanges } from "../changes";
import type { Checkout } from "../checkout/checkout";
import type { ThreadOptions } from "../messages/options";
import type { Answer } from "../messages/requests";
import type { FileUpdate } from "../protocol/items";
import type { ReviewTarget } from "../protocol/threads";
import { answerRequest } from "./approvals/answers";
import { type Draft, readDraft } from "./composer/draft";
import { EditorContext } from "./composer/editorContext";
import { readOutbox } from "./composer/outbox";
import type { Submission, SubmitRequest, ThreadEvent } from "./events";
import { Inbox } from "./inbox";
import type { RewindOptions } from "./operations/rewind";
import type { ContextSources } from "./operations/sources";
import { buildParts, type Parts } from "./parts";
import type { Committer } from "./review/committer";
import type { Findings } from "./review/findings";
import type { Plans } from "./review/plans";
import type { Placement, ThreadServices } from "./services";
import type { SideQuestions } from "./side/sideQuestions";
import type { Command } from "./state";
import type { ThreadStatus } from "./status";
import type { ThreadRecord } from "./store";
import { warningNote } from "./transcript/asides";
import type { TranscriptReader } from "./transcript/reader";
import type { FollowUps } from "./turns/followUps";
import type { GoalControls } from "./turns/goalControls";
import type { Queue } from "./turns/queue";
import type { Shell } from "./turns/shell";
import { connectParts } from "./wiring";

const ACCESS_LATER = "The new access holds from the next turn. Stop this one to apply it now.";

type Review = "summary" | "comparisons" | "undo" | "redo" | "hasCheckpoint" | "review" | "settled";

/** The one way into a thread. Its parts are private, and none of them knows of this class. */
export class Thread {
  readonly checkout: Checkout;
  /** Paths in its earlier turns have to make these. */
  readonly moves: Move[];
  readonly status: ThreadStatus;
  readonly transcript: TranscriptReader;
  readonly context: ContextSources;
  readonly draft: Omit<Draft, "load">;
  readonly editor: EditorContext;
  /** The messages that wait in the outbox. */
  readonly queue: Pick<Queue, "takeOver" | "sendNow" | "edit" | "discard" | "settled">;
  readonly changes: Pick<ThreadChanges, Review>;
  readonly commit: Committer;
  readonly findings: Pick<Findings, "all" | "fix" | "dismiss">;
  readonly plans: Plans;
  readonly goal: GoalControls;
  readonly side: SideQuestions;
  readonly followUps: Pick<FollowUps, "begin">;
  readonly shell: Shell;
  /** For the session only. */
  readonly inbox: Inbox;
  /** What has happened. */
  readonly onEvent: Event<ThreadEvent>;
  /** What a panel shows may have changed. It fires for every piece of streamed text. */
  readonly onChange: Event<void>;
  readonly #parts: Parts;
  readonly #emitters: Disposable[];
  readonly #wiring: Disposable;
  #viewers = 0;
  #closed = false;

  /** Reads what we have stored. Codex is not asked until the thread is shown or used. */
  static async open(key: string, placement: Placement, services: ThreadServices): Promise<Thread> {
    const thread = new Thread(key, placement, await services.store.threadRecord(key), services);
    const { draft, outbox, findings } = thread.#parts;
    await Promise.all([draft.load(), outbox.load(), findings.load()]);
    return thread;
  }

  private constructor(
    readonly key: string,
    placement: Placement,
    record: Cached<ThreadRecord>,
    services: ThreadServices,
  ) {
    const [events, changed] = [new Emitter<ThreadEvent>(services.tasks), new Emitter(services.tasks)];
    [this.onEvent, this.onChange, this.#emitters] = [events.event, changed.event, [events, changed]];
    const report = { emit: events.fire, changed: changed.fire };
    const parts = buildParts({
      ...services,
      key,
      record,
      placement,
      report,
      isShown: () => this.#viewers > 0,
    });
    this.#wiring = connectParts(parts, events.event, changed.event);
    this.#parts = parts;
    [this.checkout, this.moves] = [placement.checkout, placement.moves];
    this.inbox = new Inbox(parts);
    this.status = parts.status;
    this.transcript = parts.transcript;
    this.context = parts.sources;
    this.draft = parts.draft;
    this.editor = new EditorContext(parts);
    this.queue = parts.queue;
    this.changes = parts.changes;
    this.commit = parts.committer;
    this.findings = parts.findings;
    this.plans = parts.plans;
    this.goal = parts.goalControls;
    this.side = parts.side;
    [this.followUps, this.shell] = [parts.followUps, parts.shell];
  }

  /** It takes nothing more. The same thread may have been opened again, as after a move. */
  get isClosed(): boolean {
    return this.#closed;
  }

  /** The message is in the outbox when this returns, and stays there until Codex confirms it or it is discarded. */
  submit(request: SubmitRequest): Submission {
    if (this.#closed) throw new Error("This thread has been closed. Open it again through its session.");
    if (request.untitled) void this.#parts.autoTitle.cancel();
    return this.#parts.queue.submit(request);
  }

  review(target: ReviewTarget): Promise<void> {
    return this.#parts.standalone.review(target);
  }

  compact(): Promise<void> {
    return this.#parts.standalone.compact();
  }

  /** Holds the queue, pauses the goal, interrupts the turn and its sub-agents, and ends the commands that they started. */
  stop(): Promise<void> {
    return this.#parts.stopper.stop();
  }

  /** Without ids, all of `status.background`. */
  async stopBackground(ids = this.status.background.map(({ id }) => id)): Promise<void> {
    await this.#parts.background.stop(ids);
    await this.#parts.changes.resync();
  }

  /** The commands that Codex is running now, those of the current turn too. */
  listCommands(): Promise<Command[]> {
    return this.#parts.background.listCommands();
  }

  /** Rejects, with the next step, while anything runs. */
  requireIdle(): Promise<void> {
    return this.#parts.background.requireIdle();
  }

  /** Resolves with false if the request was already answered. */
  answer(cardId: string, answer: Answer): Promise<boolean> {
    const { approvals, timeline, changes, queue } = this.#parts;
    return answerRequest({ approvals, timeline, changes, queue }, cardId, answer);
  }

  /** Keeps what the user is writing on a card, in case its request is withdrawn. */
  setTypedAnswer(cardId: string, text: string): void {
    this.#parts.approvals.setTyped(cardId, text);
  }

  /** The whole changes behind a file approval's card. */
  proposal(cardId: string): FileUpdate[] {
    return this.#parts.approvals.proposal(cardId);
  }

  async setOptions(change: ThreadOptions): Promise<void> {
    const { settings, timeline } = this.#parts;
    const stored = settings.setOptions(change);
    if (change.access && this.status.running) timeline.note(warningNote(ACCESS_LATER));
    await this.#settingsChanged(stored, !!change.access);
  }

  /** The other folders of the window that the thread may change. */
  setOtherFolders(folders: string[]): Promise<void> {
    return this.#settingsChanged(this.#parts.settings.setOtherFolders(folders), true);
  }

  /** Goes back to before a turn, and puts its message in the draft. Resolves with false if nothing was rewound. */
  rewind(turnId: string, options: RewindOptions): Promise<boolean> {
    return this.#parts.rewinder.rewind(turnId, options);
  }

  /** Resolves with the key of a copy that ends with the given turn, or with the last. */
  fork(lastTurnId?: string): Promise<string> {
    return this.#parts.copies.fork(lastTurnId);
  }

  /** Resolves with the key of a new thread whose first message will carry the recent conversation. */
  continueFresh(): Promise<string> {
    return this.#parts.copies.continueFresh();
  }

  /** Resolves with the key of a new, empty thread that has this one's options, but is not in plan mode. */
  sibling(): Promise<string> {
    return this.#parts.copies.sibling({ plan: false });
  }

  /** Adds a warning for the user to the latest turn, which is `turnId` if the transcript has not been read. */
  warn(text: string, turnId: string | undefined): Promise<void> {
    return this.#parts.timeline.noteInLatestTurn(warningNote(text), turnId);
  }

  rename(name: string): Promise<void> {
    return this.#parts.archive.rename(name);
  }

  archive(): Promise<void> {
    return this.#parts.archive.archive();
  }

  async restore(): Promise<void> {
    await this.#parts.archive.restore();
    if (this.status.shown) await this.#parts.placement.shown().then(() => this.reconnect());
  }

  /** Deletes Codex's copy. The session's `threads.delete` does that and removes our own data too. */
  deleteInCodex(): Promise<void> {
    return this.#parts.archive.delete();
  }

  /** Counts as on screen until the result is disposed. Such a thread is kept loaded and up to date. */
  show(): Disposable {
    const { loader, catchUp, preloader, report, tasks } = this.#parts;
    if (this.#viewers++ === 0) {
      tasks.add(this.#parts.placement.shown());
      if (loader.loaded && !catchUp.isBehind) preloader.refreshSoon();
      else tasks.add(this.reconnect());
    }
    report.changed();
    return {
      dispose: () => {
        this.#viewers--;
        report.changed();
      },
    };
  }

  /** Reads and loads the thread again, for example once another window has let go of it. */
  async reconnect(): Promise<void> {
    await this.#parts.catchUp.run();
    await this.#parts.changes.resync();
  }

  /** Has Codex let go of the thread, and of the programs that it runs for it. The next message loads it again. */
  unload(): Promise<void> {
    const { lock, loader } = this.#parts;
    return lock(() => loader.release());
  }

  /** Comes before the server is shut down, so that the queue is stored as it is and not as the shutdown leaves it. */
  suspend(): Promise<void> {
    this.#parts.outbox.pause();
    this.#parts.starter.abort();
    this.#parts.followUps.cutOff();
    void this.#parts.autoTitle.cancel();
    return this.draft.flush();
  }

  /** Stores all that is ours. Codex keeps the thread loaded, which `close` does not. */
  async dispose(): Promise<void> {
    const { preloader, catchUp, outbox, timeline, identity, context, changes } = this.#parts;
    const suspended = this.suspend();
    this.#closed = true;
    this.#parts.submissions.abandon();
    this.side.close();
    for (const each of [preloader, catchUp, this.#parts.ownHooks, this.#wiring, ...this.#emitters]) {
      each.dispose();
    }
    const writes = [outbox.save(), timeline.save(), identity.flush(), context.flush()];
    await Promise.allSettled([suspended, ...writes, this.commit.cancel().then(() => changes.dispose())]);
    await this.#parts.placement.release();
  }

  /** Also has Codex unload the thread, which frees it for other windows and the CLI. */
  async close(): Promise<void> {
    const { identity, files, folder } = this.#parts;
    await this.dispose();
    await this.unload();
    // The disk is asked, since another window may be using the same new thread.
    if ((await identity.readThreadId()) || this.status.waiting.length) return;
    const [draft, messages] = await Promise.all([readDraft(files), readOutbox(files)]);
    if (!draft.ids.length && !messages.length) await folder.listAsDraft(this.key, false);
  }

  async #settingsChanged(stored: Promise<unknown>, changesAccess: boolean): Promise<void> {
    const { report, preloader, goal } = this.#parts;
    report.changed();
    preloader.refreshSoon();
    // A goal's next turn would begin at once, with the old access.
    await Promise.all([stored, changesAccess && goal.pause()]);
  }
}
