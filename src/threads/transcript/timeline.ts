import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import type { Row } from "../../messages/rows";
import type { Notification } from "../../protocol/notifications";
import type { ThreadInfo } from "../../protocol/threads";
import type { Connection } from "../../server/connection";
import type { Attachment } from "../composer/attachment";
import { readAttachments } from "../composer/messageInput";
import { isUnknownThread } from "../loading/loader";
import type { Thread } from "../thread";
import { asideOf } from "./asides";
import { isDeclined } from "./items";
import type { CutOff, Note } from "./journal";
import { Pager, type StoredItem, type TranscriptPage } from "./pager";
import { outputOf } from "./toolRows";
import { Transcript } from "./transcript";
import { TurnNotes } from "./turnNotes";
import { ROWS_PER_STEP } from "./viewport";

const MAX_LIVE_OUTPUT_CHARS = 2_000_000;
/** As much of a running turn's journal as a killed window can lose. */
const JOURNAL_DELAY_MS = 1000;
const MAX_REMARKS = 3;

type Change = (transcript: Transcript) => void;

/** Keeps a thread's transcript in step with Codex: stored pages first, live events after. */
export class Timeline {
  transcript: Transcript;
  readonly notes: TurnNotes;
  info: ThreadInfo | undefined;
  /** Notes that came outside any turn, and so are no part of the record. They last until the next one is sent. */
  remarks: Note[] = [];
  private pager: Pager | undefined;
  private readonly inOrder = pLimit(1);
  /** What happens while the first page is being read, to be applied after it. */
  private early: Change[] | undefined;
  private journalTimer: NodeJS.Timeout | undefined;
  /** Codex stores a command's output only when it ends. */
  private readonly liveOutput = new Map<string, string>();

  constructor(private readonly thread: Thread) {
    this.transcript = new Transcript(thread.session.folder);
    this.notes = new TurnNotes(thread.store);
  }

  get hasEarlier(): boolean {
    return this.pager?.done === false;
  }

  /** The newest turn, as Codex has it stored. */
  get lastStoredTurn() {
    return this.pager?.turns[0];
  }

  observe(notification: Notification): void {
    const { method, params } = notification;
    const aside = asideOf(notification);
    if (aside) return this.note(aside);
    // Codex reports an approval that was cut off as declined, while its question is still open here.
    if (
      method === "item/completed" &&
      isDeclined(params.item) &&
      this.thread.requests.isOpenFor(params.item.id)
    ) {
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

  /** Adds a row of our own to the running turn. */
  note(note: Note): void {
    const [id, turnId] = [`note:${randomUUID()}`, this.thread.turns.activeId];
    if (turnId) this.change((transcript) => transcript.note(id, turnId, note));
    else this.remarks = [...this.remarks.filter(({ text }) => text !== note.text), note].slice(-MAX_REMARKS);
    this.saveSoon();
  }

  /** Codex is going away, and with it the running turn and every command. */
  cutOff(cause: CutOff): void {
    const turnId = this.thread.turns.activeId;
    this.change((transcript) => {
      if (turnId) transcript.cutOff(turnId, cause);
      transcript.setRunning(transcript.runningItems(), false);
    });
    void this.save();
  }

  /** Resolves once the journals are written. The store tells the user if they cannot be. */
  save(): Promise<void> {
    clearTimeout(this.journalTimer);
    this.journalTimer = undefined;
    // What came during a refresh would be in the page's journal and then be applied again.
    const journals = this.early ? [] : this.transcript.takeJournals();
    for (const [turnId, journal] of journals) this.thread.inBackground(this.notes.add(turnId, { journal }));
    return this.notes.saved();
  }

  /** Reads the newest page afresh. What is on screen stays if Codex does not have the thread. */
  refresh(): Promise<void> {
    return this.inOrder(async () => {
      const { threadId } = this.thread.record.value;
      if (!threadId) return;
      const connection = await this.connection();
      void this.save();
      this.early = [];
      try {
        const { thread: info } = await connection.request("thread/read", { threadId });
        const pager = new Pager(info);
        const page = await this.readPage(pager, ROWS_PER_STEP);
        [this.info, this.pager, this.transcript] = [info, pager, new Transcript(this.thread.session.folder)];
        this.prepend(page);
        for (const change of this.early) change(this.transcript);
      } catch (error) {
        if (!isUnknownThread(error) && this.thread.record.value.started) throw error;
      } finally {
        if (this.early.length) this.saveSoon();
        this.early = undefined;
        this.thread.changed();
      }
    });
  }

  loadEarlier(limit = ROWS_PER_STEP): Promise<void> {
    return this.inOrder(async () => {
      if (!this.pager || this.pager.done) return;
      this.prepend(await this.readPage(this.pager, limit));
      this.thread.changed();
    });
  }

  /** Loads pages until `enough` holds, or there are no more. */
  async loadUntil(enough: (rows: readonly Row[]) => boolean = () => false): Promise<readonly Row[]> {
    if (!this.pager && !this.transcript.rows.length) await this.refresh();
    while (this.hasEarlier && !enough(this.transcript.rows)) await this.loadEarlier(100);
    return this.transcript.rows;
  }

  /** All of a command's or tool's output, or of a change's diff. */
  async whole(itemId: string): Promise<string> {
    const live = this.liveOutput.get(itemId);
    if (live !== undefined) return live;
    for await (const { item } of this.storedItems()) {
      if (item.id !== itemId) continue;
      if (item.type === "fileChange") {
        return item.changes.map(({ path, diff }) => `--- ${path}\n${diff}`).join("\n");
      }
      if (
        item.type === "commandExecution" ||
        item.type === "mcpToolCall" ||
        item.type === "dynamicToolCall"
      ) {
        return outputOf(item);
      }
    }
    throw new Error("Codex did not store this output. The end of it is in the transcript.");
  }

  async attachmentsOf(messageId: string): Promise<Attachment[]> {
    for await (const { item } of this.storedItems()) {
      if (item.id === messageId && item.type === "userMessage") {
        return readAttachments(item.content, this.thread.session.folder);
      }
    }
    return [];
  }

  /** What a sub-agent has done so far. */
  async rowsOfAgent(threadId: string): Promise<readonly Row[]> {
    const connection = await this.connection();
    const pager = new Pager((await connection.request("thread/read", { threadId })).thread);
    const transcript = new Transcript(this.thread.session.folder);
    while (!pager.done) transcript.prepend(await pager.next(connection, 100));
    return transcript.rows;
  }

  /** Newest first. A thread that Codex has not stored has none. */
  async *storedItems(): AsyncGenerator<StoredItem> {
    const { threadId, started } = this.thread.record.value;
    if (!threadId) return;
    const connection = await this.connection();
    try {
      const pager = new Pager((await connection.request("thread/read", { threadId })).thread);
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
    this.journalTimer ??= setTimeout(() => void this.save(), JOURNAL_DELAY_MS);
  }

  private prepend(page: TranscriptPage): void {
    this.transcript.prepend(page, (turnId) => this.notes.get(turnId)?.journal);
    this.transcript.setRunning(this.thread.turns.leftRunning, true);
  }

  private async readPage(pager: Pager, limit: number): Promise<TranscriptPage> {
    const page = await pager.next(await this.connection(), limit);
    await this.notes.load(page.turns.keys());
    return page;
  }

  private async connection(): Promise<Connection> {
    return (await this.thread.session.server.connect()).connection;
  }
}
