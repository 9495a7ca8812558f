import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { errorMessage } from "../base/errors";
import { isInside, realPath } from "../base/paths";
import type { FileUpdate, Item } from "../protocol/items";
import type { Notification } from "../protocol/notifications";
import type { ServerRequest, ServerRequestAnswer } from "../protocol/serverRequests";
import type { Turn } from "../protocol/threads";
import type { Writer } from "./activity";
import type { LedgerWriter } from "./ledgerWriter";
import { OutsideWrites } from "./outsideWrites";
import { patchedPaths } from "./patches";
import { Recording } from "./recording";
import type { Services } from "./services";
import type { ThreadCommands } from "./types";

const UNPREPARED = "This turn was already under way when its checkpoint was taken.";
const UNHEARD = "Undo may not cover what Codex changed while this window was not connected.";

/** How long after a turn ends a patch may take to finish, or a command to be listed as running. */
const LONGEST_STRAGGLE_MS = 3000;

/** Starts, updates and ends a thread's recordings as Codex's notifications arrive. */
export class Recorder {
  private phase: "idle" | "prepared" | "running" = "idle";
  private recording: Recording | undefined;
  private roots: string[];
  private endedTurnId: string | undefined;
  /** Codex is at work already, and the checkpoint is still being taken. */
  private catchingUp = false;
  /** The thread ids of running sub-agents, which can outlive the turn that started them. */
  private readonly subAgents = new Set<string>();
  private readonly inOrder = pLimit(1);
  private readonly patches = new Map<string, FileUpdate[]>();
  private readonly outsideWrites = new OutsideWrites((file) => this.covers(file));

  constructor(
    private readonly services: Services,
    private readonly ledgerWriter: LedgerWriter,
    private readonly commands: ThreadCommands,
  ) {
    this.roots = [services.folder];
  }

  get turnIsRunning(): boolean {
    return this.phase !== "idle";
  }

  get isRecording(): boolean {
    return this.recording !== undefined;
  }

  beforeTurn(roots: string[], fullAccess: boolean): Promise<void> {
    return this.inOrder(async () => {
      [this.phase, this.roots, this.outsideWrites.fullAccess] = ["prepared", roots, fullAccess];
      if (!this.recording?.turnId) this.recording = new Recording(this.services, this.ledgerWriter);
      await this.recording.checkpoint(roots);
    });
  }

  /** Resumes recording a turn that went on while we were disconnected. */
  rejoin(threadId: string, { id, items }: Turn, roots: string[], fullAccess: boolean): void {
    if (id === this.endedTurnId) return;
    [this.roots, this.outsideWrites.fullAccess] = [roots, fullAccess];
    this.turnStarted(id);
    this.ledgerWriter.gap(id, UNHEARD);
    for (const item of items) {
      if ("status" in item && item.status === "inProgress") this.itemStarted(item, threadId, Date.now());
    }
  }

  turnNotStarted(): void {
    if (this.phase === "prepared") this.phase = "idle";
    this.queue(() => this.endIfIdle());
  }

  observe({ method, params }: Notification, fromSubAgent: boolean): void {
    if (method === "turn/started" && fromSubAgent) this.subAgents.add(params.threadId);
    else if (method === "turn/started" && this.phase !== "running") this.turnStarted(params.turn.id);
    else if (method === "turn/completed") this.turnEnded(params.threadId, params.turn, fromSubAgent);
    else if (method === "item/started") {
      // Trust the item's turn id: a review's `turn/started` has another id, and a turn can outlast a lost
      // connection.
      if (!fromSubAgent && params.turnId !== this.endedTurnId) this.turnStarted(params.turnId);
      this.itemStarted(params.item, params.threadId, params.startedAtMs ?? Date.now());
    } else if (method === "item/completed") this.itemCompleted(params.item);
    else if (method === "item/autoApprovalReview/completed" && params.review.status === "approved") {
      this.outsideWrites.autoApproved(params.action.type, params.targetItemId ?? undefined);
      if (params.targetItemId) this.noteOutsideWrites(params.targetItemId);
    } else if (method === "thread/tokenUsage/updated" && this.recording?.turnId) {
      // This comes after a reply's tools have run, and is the only sign of a command that was not announced.
      this.recording.activity.unseenCommand(this.recording.turnId, "command");
      this.recording.activity.quiet();
    }
  }

  asked({ params }: ServerRequest): void {
    if ("itemId" in params) this.recording?.activity.pause(params.itemId);
  }

  async answered(request: ServerRequest, answer: ServerRequestAnswer): Promise<void> {
    this.outsideWrites.answered(request, answer);
    if (!("itemId" in request.params)) return;
    const { itemId } = request.params;
    // The user may have edited while deciding. Codex is waiting for the answer, so scan before it can write.
    await this.recording?.capture();
    const at = Date.now() + 1;
    this.recording?.detector.patches.add(this.patches.get(itemId) ?? [], at);
    this.recording?.activity.resume(itemId, at);
    this.noteOutsideWrites(itemId);
  }

  serverLost(livesOn: boolean): void {
    const { recording } = this;
    if (recording?.turnId && livesOn) this.ledgerWriter.gap(recording.turnId, UNHEARD);
    if (recording?.turnId && this.phase === "running") {
      recording.activity.unseenCommand(recording.turnId, "guess");
    }
    this.phase = "idle";
    this.subAgents.clear();
    this.queue(async () => {
      await recording?.capture();
      this.endWriters(() => true);
      await this.endIfIdle();
    });
  }

  /** The commands of these turns that still run, as item id and command line. */
  async runningCommands(turnIds: string[]): Promise<Map<string, string>> {
    const writers = [...(this.recording?.activity.writers ?? [])].filter(([, { turnId }]) =>
      turnIds.includes(turnId),
    );
    const running = writers.length > 0 ? await this.commands.running() : [];
    return new Map(
      writers.filter(([id]) => running.includes(id)).map(([id, { command }]) => [id, command ?? ""]),
    );
  }

  async stopCommands(itemIds: string[]): Promise<void> {
    await this.commands.stop(itemIds);
    await this.recording?.capture();
    this.endWriters((_, id) => itemIds.includes(id));
    this.queue(() => this.endIfIdle());
  }

  /** Waits for pending recording work. With `catchUp`, it first scans for what running commands wrote. */
  async settled(catchUp = false): Promise<void> {
    await this.inOrder(() => (catchUp ? this.recording?.capture() : this.recording?.settled()));
    await this.ledgerWriter.settled();
  }

  async dispose(): Promise<void> {
    await this.settled(true);
    await this.recording?.end(true);
    this.recording = undefined;
    await this.ledgerWriter.settled();
  }

  private turnStarted(turnId: string): void {
    if (this.phase === "running" && this.recording?.turnId === turnId) return;
    const late = this.phase === "idle" && !this.recording?.turnId;
    const recording = (this.recording ??= new Recording(this.services, this.ledgerWriter));
    this.phase = "running";
    if (late) {
      this.catchingUp = true;
      void recording.checkpoint(this.roots).then(() => (this.catchingUp = false));
    }
    recording.begin(turnId, this.roots);
  }

  private turnEnded(threadId: string, { id, status }: Turn, ofSubAgent: boolean): void {
    const { recording } = this;
    this.subAgents.delete(threadId);
    if (!ofSubAgent) {
      [this.phase, this.endedTurnId] = ["idle", id];
      this.outsideWrites.turnEnded();
    }
    const turnId = recording?.turnId;
    if (!recording || !turnId) return;
    const { activity } = recording;
    activity.turnEnded(turnId);
    if (status !== "completed") activity.unseenCommand(turnId, "guess");
    const open = new Set(
      [...activity.writers].filter(([, each]) => each.threadId === threadId).map(([id]) => id),
    );
    this.queue(async () => {
      if (open.size > 0 || status !== "completed") {
        const running = await this.runningAfterTurn(recording, open, status === "completed");
        this.endWriters((_, itemId) => open.has(itemId) && !running.includes(itemId));
        // An interrupt can come before a command is announced, and leaves it running.
        for (const itemId of running.filter((each) => !activity.writers.has(each))) {
          activity.started(itemId, { threadId, turnId, command: "" }, Date.now());
        }
      }
      await recording.capture();
      await this.endIfIdle();
    });
  }

  /**
   * Lists the commands that still run after a turn. A patch or command can start just as the turn ends, so
   * this waits briefly for those, though not for commands after an interrupt, which never start.
   */
  private async runningAfterTurn(
    { activity }: Recording,
    itemIds: Set<string>,
    completed: boolean,
  ): Promise<string[]> {
    for (const deadline = Date.now() + LONGEST_STRAGGLE_MS; ; await sleep(25)) {
      const running = await this.commands.running().catch((): string[] => []);
      const straggling = [...activity.writers].some(
        ([id, { period, paths }]) =>
          itemIds.has(id) && period && (paths ?? completed) && !running.includes(id),
      );
      if (!straggling || Date.now() > deadline) return running;
    }
  }

  private itemStarted(item: Item, threadId: string, at: number): void {
    const turnId = this.recording?.turnId;
    if (!this.recording || !turnId) return;
    const { activity, detector, gaps } = this.recording;
    if (item.type === "fileChange") {
      this.patches.set(item.id, item.changes);
      detector.patches.add(item.changes, at);
      activity.started(item.id, { threadId, turnId, paths: item.changes.flatMap(patchedPaths) }, at);
    } else if (item.type === "commandExecution") {
      activity.started(item.id, { threadId, turnId, command: item.command }, at);
      this.noteOutsideWrites(item.id);
    } else if (item.type === "mcpToolCall") activity.started(item.id, { threadId, turnId }, at);
    else return;
    for (const gap of this.catchingUp ? [UNPREPARED] : gaps) this.ledgerWriter.gap(turnId, gap);
  }

  private itemCompleted(item: Item): void {
    const { recording } = this;
    const writer = recording?.activity.writers.get(item.id);
    recording?.activity.quiet();
    if (!recording || !writer) return;
    this.endWriters((_, id) => id === item.id);
    if (item.type === "fileChange" && item.status === "completed") {
      this.notePatched(writer.turnId, item.changes);
    }
    void recording.capture();
    this.queue(() => this.endIfIdle());
  }

  private notePatched(turnId: string, updates: FileUpdate[]): void {
    const paths = updates.map(patchedPaths);
    const moves = paths.flatMap(([from, to]) => (from && to ? [[to, from] as const] : []));
    if (moves.length > 0) this.ledgerWriter.moved(turnId, Object.fromEntries(moves));
    for (const file of paths.flat().filter((each) => !this.covers(each))) {
      this.ledgerWriter.gap(turnId, `${file} is not covered, because it is outside the workspace.`);
    }
  }

  private noteOutsideWrites(itemId: string): void {
    const writer = this.recording?.activity.writers.get(itemId);
    const gap = writer?.command === undefined ? undefined : this.outsideWrites.gapOf(itemId, writer.command);
    if (writer && gap) this.ledgerWriter.gap(writer.turnId, gap);
  }

  private covers(file: string): boolean {
    return this.roots.some((root) => isInside(realPath(root), file));
  }

  private endWriters(which: (writer: Writer, itemId: string) => boolean): void {
    for (const [itemId, writer] of this.recording?.activity.writers ?? []) {
      if (!which(writer, itemId)) continue;
      this.recording?.activity.ended(itemId);
      this.patches.delete(itemId);
    }
  }

  private async endIfIdle(): Promise<void> {
    const { recording } = this;
    const isIdle = () =>
      this.phase === "idle" && this.subAgents.size === 0 && recording?.activity.writers.size === 0;
    if (!isIdle()) return;
    await recording?.settled();
    if (!isIdle()) return;
    this.recording = undefined;
    void recording?.end();
  }

  private queue(task: () => Promise<void>): void {
    this.inOrder(task).catch((error: unknown) => this.services.log.warn(errorMessage(error)));
  }
}
