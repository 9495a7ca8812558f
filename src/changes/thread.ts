import path from "node:path";
import pLimit from "p-limit";
import { Emitter } from "vscode-jsonrpc/node";
import { errorMessage } from "../base/errors";
import { realPath } from "../base/paths";
import type { Store } from "../base/store";
import type { Notification } from "../protocol/notifications";
import type { ServerRequest, ServerRequestAnswer } from "../protocol/serverRequests";
import type { Turn } from "../protocol/threads";
import { fileChanges, netStep } from "./fileChanges";
import { Ledger } from "./ledger";
import { LedgerWriter } from "./ledgerWriter";
import { type Mark, threadsOf } from "./marks";
import { modelNote } from "./note";
import { Recorder } from "./recorder";
import { bookRejections } from "./rejections";
import type { Services } from "./services";
import { Summaries } from "./summaries";
import type {
  ChangeSummary,
  Comparison,
  ModelNote,
  Scope,
  ThreadCommands,
  UndoOptions,
  UndoOutcome,
} from "./types";
import { reverseTurns } from "./undo";
import { contentOf } from "./version";

const PREPARE_EVERY_MS = 10_000;

/** Records, summarises and undoes the file changes of one thread. */
export class ThreadChanges {
  /** Resolves once the stored summaries are loaded. Never rejects. */
  readonly ready: Promise<void>;
  private readonly key: string;
  private readonly ledger: Ledger;
  private readonly ledgerWriter: LedgerWriter;
  private readonly recorder: Recorder;
  private readonly summaries: Summaries;
  private readonly didChange = new Emitter<void>();
  readonly onChange = this.didChange.event;

  private readonly undoing = pLimit(1);
  private readonly pruning = pLimit(1);
  private readonly subscription;
  private preparedAt = 0;

  constructor(
    private readonly services: Services,
    store: Store,
    commands: ThreadCommands,
    private readonly disposed: () => void,
  ) {
    this.key = path.basename(store.dir);
    this.ledger = new Ledger(store, services.log);
    this.ledgerWriter = new LedgerWriter(services, this.ledger, this.key, (turnIds) =>
      this.summaries.update(turnIds),
    );
    this.recorder = new Recorder(services, this.ledgerWriter, commands);
    this.summaries = new Summaries(services, this.ledger, () => void this.didChange.fire());
    this.ready = this.logFailure(async () => {
      await Promise.all([this.ledger.load(), services.checkpoints.refresh(), services.marks.load()]);
      if (!this.recorder.isRecording) await this.ledgerWriter.recover();
      await this.summaries.update(this.ledger.data.turns.map(({ id }) => id));
    });
    const followMarks = () => void this.logFailure(() => this.followMarks());
    this.subscription = services.marks.onChange(followMarks);
    followMarks();
  }

  /** Copies changed files while the user types, so that the checkpoint at Send is quick. */
  prepare(roots: string[]): void {
    if (this.recorder.turnIsRunning || Date.now() - this.preparedAt < PREPARE_EVERY_MS) return;
    this.preparedAt = Date.now();
    void this.logFailure(async () => {
      for (const root of roots) await this.services.checkpoints.snapshot(realPath(root));
    });
  }

  /** Takes the checkpoint. Never rejects: whatever it cannot cover becomes a warning on the turn. */
  async beforeTurn(roots: string[], { fullAccess = false } = {}): Promise<void> {
    await this.ready;
    await this.undoing(async () => {
      await this.logFailure(() => this.ledgerWriter.takeOver());
      await this.logFailure(() => this.forgetDropped());
      await this.recorder.beforeTurn(roots, fullAccess);
    });
    this.preparedAt = Date.now();
  }

  rejoin(threadId: string, turn: Turn, roots: string[], { fullAccess = false } = {}): void {
    this.recorder.rejoin(threadId, turn, roots, fullAccess);
  }

  turnNotStarted(): void {
    this.recorder.turnNotStarted();
  }

  observe(notification: Notification, fromSubAgent = false): void {
    this.recorder.observe(notification, fromSubAgent);
    if (notification.method !== "turn/completed" || fromSubAgent) return;
    void this.pruning(() => this.logFailure(() => this.prune()));
  }

  asked(request: ServerRequest): void {
    this.recorder.asked(request);
  }

  /** Await it before the answer goes to Codex. Never rejects. */
  answered(request: ServerRequest, answer: ServerRequestAnswer): Promise<void> {
    return this.logFailure(() => this.recorder.answered(request, answer));
  }

  /** `livesOn` is for a server that we attached to, which keeps running and may carry on with the turn. */
  serverLost(livesOn = false): void {
    this.recorder.serverLost(livesOn);
  }

  /** Resolves once everything observed so far is recorded. */
  async settled(): Promise<void> {
    await this.ready;
    await this.recorder.settled();
    await this.undoing(() => undefined);
  }

  /** The summary of one turn, or of the whole thread if no id is given. */
  summary(turnId?: string): ChangeSummary | undefined {
    return this.summaries.get(turnId);
  }

  /** False for a turn that was not recorded here, such as one that ran in the CLI. */
  hasCheckpoint(turnId: string): boolean {
    return this.ledger.turn(turnId) !== undefined;
  }

  /** The files in which the user has yet to keep or undo this thread's changes. */
  get unreviewed(): Mark[] {
    return this.services.marks.files.filter((mark) => threadsOf(mark).includes(this.key));
  }

  /** Copies the recorded turns to a fork's store, up to and including `lastTurnId`. */
  async copyTo(store: Store, lastTurnId?: string): Promise<void> {
    await this.settled();
    const turns = structuredClone(this.ledger.data.turns.filter(({ id }) => !lastTurnId || id <= lastTurnId));
    await new Ledger(store, this.services.log).edit((data) => (data.turns = turns));
  }

  /** Each file without and with Codex's changes. */
  async comparisons(scope: Scope): Promise<Comparison[]> {
    await this.recorder.settled(true);
    const comparisons: Comparison[] = [];
    for (const { path, steps, movedFrom } of fileChanges(this.summaries.unexpired(scope))) {
      const { before, after } = await netStep(this.services.checkpoints.objects, steps);
      comparisons.push({ path, leftPath: movedFrom, left: contentOf(before), right: contentOf(after) });
    }
    return comparisons;
  }

  undo(scope: Scope, options: UndoOptions = {}): Promise<UndoOutcome> {
    return this.reverse("undo", scope, options);
  }

  redo(scope: Scope, options: UndoOptions = {}): Promise<UndoOutcome> {
    return this.reverse("redo", scope, options);
  }

  async noteForModel(): Promise<ModelNote | undefined> {
    await this.ready;
    return this.undoing(() => modelNote(this.services, this.ledger, this.key));
  }

  /** Notes that this turn and all later ones were removed from the conversation, so the model forgot them. */
  async rewound(turnId: string): Promise<void> {
    await this.settled();
    const forgotten = new Set(this.ledger.turns({ from: turnId }).map(({ id }) => id));
    await this.ledger.editFiles((id, file) => {
      file.toldUndone = forgotten.has(id);
      if (forgotten.has(id) && file.undone) file.dropped = true;
    });
  }

  async dispose(): Promise<void> {
    this.subscription.dispose();
    this.didChange.dispose();
    await this.ready;
    await this.undoing(() => this.recorder.dispose());
    // Wait for pending writes: the process may exit next, and an interrupted write leaves its lock behind.
    await this.pruning(() => this.services.activeThreads.settled());
    this.disposed();
  }

  private async reverse(
    direction: "undo" | "redo",
    scope: Scope,
    options: UndoOptions,
  ): Promise<UndoOutcome> {
    await this.ready;
    return this.undoing(async () => {
      if (this.recorder.turnIsRunning) {
        return { status: "unavailable", reason: "Codex is still at work. Stop the turn first." };
      }
      await this.recorder.settled(true);
      const turnIds = this.ledger.turns(scope).map(({ id }) => id);
      const running = await this.recorder.runningCommands(turnIds);
      if (running.size > 0) {
        if (!options.stopCommands) return { status: "commandRunning", commands: [...running.values()] };
        await this.recorder.stopCommands([...running.keys()]);
        await this.recorder.settled();
      }
      await Promise.all([this.ledger.load(), this.services.checkpoints.refresh()]);
      const turns = this.summaries.unexpired(scope);
      if (scope !== "thread" && this.ledger.turns(scope).some((turn) => this.summaries.hasExpired(turn))) {
        return { status: "unavailable", reason: "The checkpoint has been removed to save space." };
      }
      const outcome = await reverseTurns(this.services, this.ledger, this.key, direction, turns, options);
      await this.summaries.update(turnIds);
      return outcome;
    });
  }

  /** Forgets the undone changes of rewound turns. Otherwise Redo would mix them into the turns that follow. */
  private async forgetDropped(): Promise<void> {
    const affected = this.ledger.data.turns.filter(({ files }) => files.some(({ dropped }) => dropped));
    if (affected.length === 0) return;
    await this.ledger.edit(({ turns }) => {
      for (const turn of turns) {
        turn.files = turn.files.filter(({ dropped, undone }) => !(dropped && undone));
        for (const file of turn.files) file.dropped = undefined;
      }
    });
    await this.summaries.update(affected.map(({ id }) => id));
  }

  private async followMarks(): Promise<void> {
    this.didChange.fire();
    await this.undoing(async () => {
      await this.ready;
      const { marks, checkpoints } = this.services;
      const fresh = marks.rejections(this.key).filter(({ step }) => step);
      if (fresh.length === 0) return;
      await this.summaries.update(await bookRejections(checkpoints.objects, this.ledger, fresh));
      await marks.booked(fresh);
    });
  }

  private async prune(): Promise<void> {
    await this.recorder.settled();
    await this.services.checkpoints.pruneIfDue();
    await this.summaries.noteExpiry();
  }

  private logFailure(task: () => Promise<void>): Promise<void> {
    return task().catch((error: unknown) => this.services.log.warn(`Checkpoints: ${errorMessage(error)}`));
  }
}
