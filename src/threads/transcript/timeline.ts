import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Disposable } from "../../base/emitter";
import type { Checkout } from "../../checkout/checkout";
import { ROWS_PER_STEP } from "../../messages/limits";
import type { Row, Step } from "../../messages/rows";
import type { Notification } from "../../protocol/notifications";
import type { ThreadInfo } from "../../protocol/threads";
import type { Connection } from "../../server/connection";
import { titleFrom } from "../composer/messageInput";
import type { Reporter } from "../events";
import type { Identity } from "../identity";
import { isUnknownThread } from "../loading/errors";
import type { ThreadServices } from "../services";
import type { Running } from "../turns/running";
import { asideOf } from "./asides";
import { isDeclined } from "./items";
import type { CutOff, Note } from "./journal";
import { Pager, type StoredItem, type TranscriptPage } from "./pager";
import { stepsId, Transcript } from "./transcript";
import type { TurnNotes } from "./turnNotes";

const MAX_LIVE_OUTPUT_CHARS = 2_000_000;
/** A window that is killed loses at most this much of a running turn's journal. */
const JOURNAL_DELAY_MS = 1000;
const MAX_REMARKS = 3;

interface Needs extends Pick<ThreadServices, "server" | "clock" | "tasks"> {
  checkout: Pick<Checkout, "root" | "moves">;
  identity: Pick<Identity, "threadId" | "started">;
  running: Pick<Running, "state">;
  notes: TurnNotes;
  report: Reporter;
}

type Change = (transcript: Transcript) => void;

/** Keeps a thread's transcript in step with Codex: stored pages first, live events after. */
export class Timeline {
  transcript: Transcript;
  info: ThreadInfo | undefined;
  /** Notes that came outside any turn. They are not stored, and are shown until we start the next turn. */
  remarks: Note[] = [];
  /** A name given since `info` was read. */
  private name: string | undefined;
  private pager: Pager | undefined;
  private readonly inOrder = pLimit(1);
  /** What happens while the first page is being read, to be applied after it. */
  private early: Change[] | undefined;
  private journalTimer: Disposable | undefined;
  /** Codex stores a command's output only when it ends. */
  private readonly liveOutput = new Map<string, string>();

  constructor(private readonly needs: Needs) {
    this.transcript = new Transcript(needs.checkout.root);
  }

  get title(): string {
    const first = this.transcript.rows.find((row) => row.kind === "user");
    const derived = () =>
      titleFrom(this.info?.preview || first?.text || "") || (first?.chips[0]?.label ?? "");
    return this.name ?? this.info?.name ?? derived();
  }

  /** Its title, unless that is only the start of its first message, as a fork's may be too. */
  get givenName(): string | undefined {
    const name = this.name ?? this.info?.name ?? undefined;
    return name === `${titleFrom(this.info?.preview ?? "")} (fork)` ? undefined : name;
  }

  get hasEarlier(): boolean {
    return this.pager?.done === false;
  }

  /** The running turn's checklist. */
  get steps(): Step[] {
    const row = this.transcript.get(stepsId(this.needs.running.state.turn?.id ?? ""));
    return row?.kind === "steps" ? row.steps : [];
  }

  /** The newest turn, as Codex has it stored. */
  get lastStoredTurn() {
    return this.pager?.turns[0];
  }

  observe(notification: Notification, awaitsApproval: (itemId: string) => boolean): void {
    const { method, params } = notification;
    const aside = asideOf(notification);
    if (aside) return this.note(aside);
    // When a stop cuts an approval off, Codex reports its item as declined. Its card is then still open.
    if (method === "item/completed" && isDeclined(params.item) && awaitsApproval(params.item.id)) {
      return this.change((transcript) => transcript.setRunning([params.item], false));
    }
    this.change((transcript) => transcript.apply(notification));

    // A dev server's output alone is not worth a write each second.
    const isAfterTurn = "delta" in params && this.transcript.hasEnded(params.turnId);
    if (method === "turn/completed") void this.save();
    else if (!isAfterTurn) this.saveSoon();

    if (method === "item/commandExecution/outputDelta") {
      const output = (this.liveOutput.get(params.itemId) ?? "") + params.delta;
      const tooLong = output.length > MAX_LIVE_OUTPUT_CHARS;
      this.liveOutput.set(params.itemId, tooLong ? output.slice(-MAX_LIVE_OUTPUT_CHARS / 2) : output);
    } else if (method === "item/completed") {
      this.liveOutput.delete(params.item.id);
    }
  }

  /** Keeps the wait for an approval out of a command's time. */
  async waitForApproval(itemId: string, answer: Promise<unknown>): Promise<void> {
    this.change((transcript) => transcript.setStart(itemId, undefined));
    await answer;
    const now = Date.now();
    this.change((transcript) => transcript.setStart(itemId, now));
    this.needs.report.changed();
  }

  /** Adds a row of our own to the running turn. */
  note(note: Note): void {
    const [id, turnId] = [`note:${randomUUID()}`, this.needs.running.state.turn?.id];
    if (turnId) this.change((transcript) => transcript.note(id, turnId, note));
    else this.remarks = [...this.remarks.filter(({ text }) => text !== note.text), note].slice(-MAX_REMARKS);
    this.saveSoon();
    this.needs.report.changed();
  }

  /** Like `note`, but stored even while no turn runs. It ends the latest turn, which is `unread` if none is on hand. */
  async noteInLatestTurn(note: Note, unread: string | undefined): Promise<void> {
    const { running, notes, report } = this.needs;
    const [id, turnId] = [
      `note:${randomUUID()}`,
      running.state.turn?.id ?? this.transcript.rows.at(-1)?.turnId,
    ];
    if (turnId) {
      this.change((transcript) => transcript.note(id, turnId, note));
      this.saveSoon();
      report.changed();
    } else if (unread) await notes.add(unread, { journal: { entries: [{ id, row: note }] } });
  }

  clearRemarks(): void {
    this.remarks = [];
  }

  renamed(name: string | undefined): void {
    this.name = name;
    this.needs.report.changed();
  }

  /** Codex is going away, and with it the running turn and every command. */
  cutOff(cause: CutOff): void {
    const turnId = this.needs.running.state.turn?.id;
    this.change((transcript) => {
      if (turnId) transcript.cutOff(turnId, cause);
      transcript.setRunning(transcript.runningItems(), false);
    });
    void this.save();
  }

  /** Resolves once the journals are written. The store tells the user if they cannot be. */
  save(): Promise<void> {
    this.journalTimer?.dispose();
    this.journalTimer = undefined;
    // Events that arrive during a refresh are replayed after it. Written now, they would be read back and show twice.
    const journals = this.early ? [] : this.transcript.takeJournals();
    for (const [turnId, journal] of journals) this.needs.tasks.add(this.needs.notes.add(turnId, { journal }));
    return this.needs.notes.saved();
  }

  /** Reads the newest page afresh. What is on screen stays if Codex does not have the thread. */
  refresh(): Promise<void> {
    return this.inOrder(async () => {
      const { threadId } = this.needs.identity;
      if (!threadId) return;
      const connection = await this.connection();
      void this.save();
      this.early = [];
      try {
        const { thread: info } = await connection.request("thread/read", { threadId });
        const pager = new Pager(info, this.needs.checkout.moves);
        const page = await this.readPage(pager, ROWS_PER_STEP);
        [this.info, this.pager, this.transcript] = [info, pager, new Transcript(this.needs.checkout.root)];
        this.prepend(page);
        for (const change of this.early) change(this.transcript);
      } catch (error) {
        if (!isUnknownThread(error) && this.needs.identity.started) throw error;
      } finally {
        if (this.early.length) this.saveSoon();
        this.early = undefined;
        this.needs.report.changed();
      }
    });
  }

  loadEarlier(limit = ROWS_PER_STEP): Promise<void> {
    return this.inOrder(async () => {
      if (!this.pager || this.pager.done) return;
      this.prepend(await this.readPage(this.pager, limit));
      this.needs.report.changed();
    });
  }

  /** Loads pages until `enough` holds, or there are no more. */
  async loadUntil(enough: (rows: readonly Row[]) => boolean = () => false): Promise<readonly Row[]> {
    if (!this.pager && !this.transcript.rows.length) await this.refresh();
    while (this.hasEarlier && !enough(this.transcript.rows)) await this.loadEarlier(100);
    return this.transcript.rows;
  }

  /** What a command that is still running has printed. */
  outputSoFar(itemId: string): string | undefined {
    return this.liveOutput.get(itemId);
  }

  /** Newest first. A thread that Codex has not stored has none. */
  async *storedItems(): AsyncGenerator<StoredItem> {
    const { threadId, started } = this.needs.identity;
    if (!threadId) return;
    const connection = await this.connection();
    try {
      const { thread } = await connection.request("thread/read", { threadId });
      const pager = new Pager(thread, this.needs.checkout.moves);
      while (!pager.done) yield* await pager.nextItems(connection, 100);
    } catch (error) {
      if (started || !isUnknownThread(error)) throw error;
    }
  }

  private change(change: Change): void {
    this.early?.push(change);
    change(this.transcript);
  }

  private saveSoon(): void {
    this.journalTimer ??= this.needs.clock.after(JOURNAL_DELAY_MS, () => void this.save());
  }

  private prepend(page: TranscriptPage): void {
    this.transcript.prepend(page, (turnId) => this.needs.notes.get(turnId)?.journal);
    this.transcript.setRunning(
      this.needs.running.state.commands.map(({ itemId }) => ({ id: itemId })),
      true,
    );
  }

  private async readPage(pager: Pager, limit: number): Promise<TranscriptPage> {
    const page = await pager.next(await this.connection(), limit);
    await this.needs.notes.load(page.turns.keys());
    return page;
  }

  private async connection(): Promise<Connection> {
    return (await this.needs.server.connect()).connection;
  }
}
