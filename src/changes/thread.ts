import { Emitter } from "vscode-jsonrpc/node";
import { realPath } from "../base/paths";
import type { Notification } from "../protocol/notifications";
import { Recorder } from "./attribution/recorder";
import { finishOrphans } from "./attribution/recovery";
import { scanQueue } from "./attribution/scanQueue";
import type { Timeline } from "./attribution/timeline";
import type { Buffers } from "./buffers";
import { ThreadCommits } from "./commit/commit";
import type { Entry } from "./history/entries";
import { type Scope, type Turn, within } from "./history/history";
import { changesIn, comparisonsOf, listFiles } from "./history/listing";
import { modelNote } from "./history/note";
import { isClaimed } from "./history/summaries";
import { Choices } from "./restore/choices";
import type { Direction, Restorer } from "./restore/restorer";
import { redoable, redoTargets, undoable, undoTargets } from "./restore/targets";
import type { Marks } from "./reviewMarks";
import type { Storage } from "./storage";
import { ThreadReview } from "./threadReview";
import { ThreadSummaries } from "./threadSummaries";
import { TurnNews } from "./turnNews";
import type {
  ChangeSummary,
  Comparison,
  ModelNote,
  ThreadWork,
  TurnSetup,
  UndoOptions,
  UndoOutcome,
} from "./types";

/** What the threads of one folder share. */
export interface Shared {
  folder: string;
  windowId: string;
  storage: Storage;
  timeline: Timeline;
  restorer: Restorer;
  marks: Marks;
  buffers: Buffers;
  activityChanged: () => void;
  logFailure: (task: () => Promise<void>) => Promise<void>;
}

type Signals = "toolStarting" | "toolEnded" | "rejoin" | "approvals" | "serverLost";

const PREPARE_EVERY_MS = 10_000;
/** A fork and its origin share their earlier turns, which follow whichever of the two moves. */
const MOVED_WITH_ANOTHER =
  "These changes have moved to another checkout, with a thread that shares this turn. Undo or redo them there.";

/** Records, summarises and undoes the file changes of one thread. */
export class ThreadChanges {
  /** Resolves once the stored summaries are loaded. Never rejects. */
  readonly ready: Promise<void>;
  private readonly didChange = new Emitter<void>();
  readonly onChange = this.didChange.event;
  readonly review: ThreadReview;
  readonly commits: ThreadCommits;
  private readonly recorder: Recorder;
  private readonly summaries: ThreadSummaries;
  private readonly subscriptions;
  private news: TurnNews | undefined;
  private preparedAt = -Infinity;
  private tidied = Promise.resolve();

  constructor(
    private readonly shared: Shared,
    private readonly key: string,
    private readonly work: ThreadWork,
    private readonly disposed: () => void,
  ) {
    const { folder, storage, timeline, restorer, marks, activityChanged, logFailure } = shared;
    const changed = () => void this.didChange.fire();
    this.recorder = new Recorder({ ...shared, key, work, changed: activityChanged });
    this.summaries = new ThreadSummaries(storage, folder, key, changed);
    this.review = new ThreadReview({ folder, key, storage, marks, changed });
    this.commits = new ThreadCommits({
      ...{ storage, marks, changes: () => this.review.changes },
      exclusive: (task) => restorer.exclusive(() => restorer.catchUp().then(task)),
    });
    timeline.owners.set(key, this.recorder);
    this.subscriptions = [
      storage.log.onChange((news) => {
        this.summaries.follow(news);
        this.review.follow(news);
      }),
      marks.onChange(changed),
    ];
    this.ready = logFailure(async () => {
      await marks.read();
      await finishOrphans(shared);
      this.tidied = logFailure(() => marks.load());
      this.summaries.follow(undefined);
      this.review.follow(undefined);
      await Promise.all([this.summaries.settled(), this.review.settled()]);
    });
  }

  /** Takes in what Codex and our hooks say of the thread's tools. None of its methods rejects. */
  get signals(): Pick<Recorder, Signals> {
    return this.recorder;
  }

  /** Whether Codex can write. */
  get isActive(): boolean {
    return this.work.isWorking() || this.recorder.runs.isBusy;
  }

  /** Copies changed files while the user types, so that the first tool call has little to wait for. */
  prepare(roots: string[]): void {
    if (this.isActive || performance.now() - this.preparedAt < PREPARE_EVERY_MS) return;
    this.preparedAt = performance.now();
    void this.ready.then(() => this.shared.timeline.look(roots.map(realPath), { ahead: true }));
  }

  /** Call it as a message begins its way, which that copying must not slow down. */
  makeWay(): void {
    scanQueue.makeWay();
  }

  /** Never rejects: whatever cannot be covered becomes a warning on the turn. */
  async beforeTurn(setup: TurnSetup): Promise<void> {
    await this.ready;
    await this.shared.restorer.exclusive(() => this.recorder.beforeTurn(setup));
  }

  /** Call it once the thread's own state has taken the notification in. */
  observe(notification: Notification, own: boolean): void {
    const { storage, marks, logFailure } = this.shared;
    const { runs } = this.recorder;
    this.recorder.observe(notification, own);
    if (notification.method !== "turn/completed" || !own) return;
    this.tidied = logFailure(async () => {
      await Promise.all([this.tidied, runs.settled()]);
      await Promise.all([marks.load(), storage.tidy()]);
    });
  }

  /** Call it when commands or a turn may have ended unheard, or a turn has not started after all. */
  async resync(): Promise<void> {
    const { runs } = this.recorder;
    const mayBeOver = runs.all.filter(
      ({ kind, background }) => !this.work.isWorking() || (background && kind === "command"),
    );
    await runs.track(this.recorder.sweep(mayBeOver).then(() => this.recorder.announce()));
  }

  /** Resolves once everything observed so far is recorded and shown. */
  async settled(): Promise<void> {
    await this.ready;
    await this.recorder.runs.settled();
    await this.tidied;
    await this.shared.restorer.exclusive(() => undefined);
    await Promise.all([this.summaries.settled(), this.shared.marks.settled(), this.review.settled()]);
  }

  /** The summary of one turn, or of the whole thread if no id is given. */
  summary(turnId?: string): ChangeSummary | undefined {
    return this.summaries.get(turnId);
  }

  /** False for a turn that was not recorded here, such as one that ran in the CLI. */
  hasCheckpoint(turn: string): boolean {
    return this.turnsIn({ turn }).length > 0;
  }

  /** Gives a fork this thread's turns, up to and including `lastTurnId`. They are the same turns, and so is their state. */
  async shareWith(thread: string, lastTurnId?: string): Promise<void> {
    await this.settled();
    const { log } = this.shared.storage;
    const turns = this.turnsIn("thread").filter(({ id }) => !lastTurnId || id <= lastTurnId);
    const entries = turns.map(({ id, at, roots, expired }): Entry => ({
      kind: "turn",
      id,
      thread,
      at,
      roots,
      expired,
    }));
    await log.append([...entries, { kind: "rewound", thread, turns: [...log.history.rewoundIn(this.key)] }]);
  }

  /** Each file without and with Codex's changes, or with `unsure` those that may be someone else's. */
  async comparisons(scope: Scope, { unsure = false } = {}): Promise<Comparison[]> {
    const { objects, log } = this.shared.storage;
    await this.recordSoFar();
    const changes = within(scope, changesIn(this.turnsIn(scope))).filter(
      (each) => isClaimed(each) !== unsure,
    );
    return comparisonsOf(await listFiles(objects, log.history, changes));
  }

  undo(scope: Scope, options: UndoOptions = {}): Promise<UndoOutcome> {
    return this.reverse("undo", scope, options);
  }

  redo(scope: Scope, options: UndoOptions = {}): Promise<UndoOutcome> {
    return this.reverse("redo", scope, options);
  }

  /** Pass the running turn for a steer, since an update may be telling that turn the same. */
  async noteForModel(runningTurn?: string): Promise<ModelNote | undefined> {
    const { storage, restorer, folder, logFailure } = this.shared;
    await this.ready;
    await restorer.exclusive(() => logFailure(() => restorer.catchUp()));
    const note = modelNote(storage.log.history, this.key, folder);
    if (!note || (runningTurn && !this.follow(runningTurn).hear(note.states))) return undefined;
    return {
      text: note.text,
      commit: (turn) => {
        // The turn's first tool call can come before the log is written.
        this.follow(turn).hear(note.states);
        return storage.log.append([{ kind: "told", turn, states: note.states }]);
      },
    };
  }

  follow(turnId: string): TurnNews {
    if (this.news?.turnId === turnId) return this.news;
    return (this.news = new TurnNews({ ...this.shared, key: this.key, runs: this.recorder.runs }, turnId));
  }

  /** Notes that this turn and all later ones were removed from the conversation, so the model forgot them. */
  async rewound(from: string): Promise<void> {
    await this.settled();
    await this.shared.storage.log.append([
      { kind: "rewound", thread: this.key, turns: this.turnsIn({ from }).map(({ id }) => id) },
    ]);
  }

  async dispose(): Promise<void> {
    await this.ready;
    await this.recordSoFar();
    this.shared.timeline.owners.delete(this.key);
    // The log goes on naming the runs that are open, so that the next window looks for what they write.
    if (this.work.isWorking()) await this.recorder.announce();
    for (const call of this.recorder.runs.all) this.recorder.runs.drop(call);
    for (const each of [...this.subscriptions, this.didChange]) each.dispose();
    this.disposed();
    this.shared.activityChanged();
  }

  private turnsIn(scope: Scope): Turn[] {
    return this.shared.storage.log.history.turnsOf(this.key, scope);
  }

  /** Also scans for what running commands have written. */
  private async recordSoFar(): Promise<void> {
    const { runs } = this.recorder;
    await runs.boundary(runs.all.filter(({ writing }) => writing));
    await this.settled();
  }

  private async reverse(direction: Direction, scope: Scope, options: UndoOptions): Promise<UndoOutcome> {
    const { storage, restorer } = this.shared;
    if (this.work.isWorking()) {
      return { status: "unavailable", reason: "Codex is still at work. Stop the turn first." };
    }
    await this.settled();
    const commands = await this.recorder.commandsOf(
      this.turnsIn(scope).map(({ id }) => id),
      options.stopCommands,
    );
    if (commands.length > 0) return { status: "commandRunning", commands };

    const outcome = await restorer.attempt(async () => {
      await finishOrphans(this.shared);
      if (scope !== "thread" && this.turnsIn(scope).some(({ expired }) => expired)) {
        return { status: "unavailable", reason: "The checkpoint has been removed to save space." };
      }
      const candidates = () => {
        const turns = this.turnsIn(scope);
        return within(
          scope,
          direction === "undo" ? undoable(turns) : redoable(storage.log.history, this.key, turns),
        );
      };
      if (candidates().some(({ turn }) => !turn.roots.includes(this.shared.folder))) {
        return { status: "unavailable", reason: MOVED_WITH_ANOTHER };
      }
      await restorer.followRenames(candidates());
      const choices = await Choices.among(storage.log.history, candidates(), direction);
      if (!options.chosen && !choices.isEmpty && (options.ask || choices.inDoubt)) {
        return { status: "needsChoice", choices: await choices.list(storage.objects, storage.log.history) };
      }
      const changes = choices.take(options.chosen);
      return restorer.restore(
        direction,
        direction === "undo" ? undoTargets(changes) : redoTargets(changes),
        options,
      );
    });
    await this.settled();
    return outcome;
  }
}
