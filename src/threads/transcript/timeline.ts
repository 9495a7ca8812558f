import { Serial } from "../../base/serial";
import type { Row } from "../../messages/rows";
import type { Notification } from "../../protocol/notifications";
import type { ThreadInfo } from "../../protocol/threads";
import type { Connection } from "../../server/connection";
import { isUnknownThread } from "../loader";
import type { Attachment } from "../outbox/attachment";
import { readAttachments } from "../outbox/messageInput";
import type { Thread } from "../thread";
import { Pager } from "./pager";
import { ROWS_PER_STEP } from "./rowWindow";
import { outputOf } from "./toolRows";
import { Transcript, type TranscriptPage } from "./transcript";
import { TurnNotes } from "./turnNotes";

const MAX_LIVE_OUTPUT_CHARS = 2_000_000;

/** Keeps a thread's transcript in step with Codex: stored pages first, live events after. */
export class Timeline {
  transcript: Transcript;
  readonly notes: TurnNotes;
  info: ThreadInfo | undefined;
  private pager: Pager | undefined;
  private readonly serial = new Serial();
  /** Events that come while the first page is being read, to be applied after it. */
  private early: Notification[] | undefined;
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
    return this.pager?.turns.values().next().value;
  }

  observe(notification: Notification): void {
    this.early?.push(notification);
    this.transcript.apply(notification);
    const { method, params } = notification;
    if (method === "item/commandExecution/outputDelta") {
      const output = (this.liveOutput.get(params.itemId) ?? "") + params.delta;
      const tooLong = output.length > MAX_LIVE_OUTPUT_CHARS;
      this.liveOutput.set(params.itemId, tooLong ? output.slice(-MAX_LIVE_OUTPUT_CHARS / 2) : output);
    } else if (method === "item/completed") {
      this.liveOutput.delete(params.item.id);
    }
  }

  /** Reads the newest page afresh. What is on screen stays if Codex does not have the thread. */
  refresh(): Promise<void> {
    return this.serial.run(async () => {
      const { threadId } = this.thread.record.value;
      if (!threadId) return;
      const connection = await this.connection();
      this.early = [];
      try {
        const { thread: info } = await connection.request("thread/read", { threadId });
        const pager = new Pager(info);
        const page = await this.readPage(pager, ROWS_PER_STEP);
        [this.info, this.pager, this.transcript] = [info, pager, new Transcript(this.thread.session.folder)];
        this.transcript.prepend(page);
        for (const notification of this.early) this.transcript.apply(notification);
      } catch (error) {
        if (!isUnknownThread(error) && this.thread.record.value.started) throw error;
      } finally {
        this.early = undefined;
        this.thread.changed();
      }
    });
  }

  loadEarlier(limit = ROWS_PER_STEP): Promise<void> {
    return this.serial.run(async () => {
      if (!this.pager || this.pager.done) return;
      this.transcript.prepend(await this.readPage(this.pager, limit));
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
  async *storedItems(): AsyncGenerator<TranscriptPage["entries"][number]> {
    const { threadId, started } = this.thread.record.value;
    if (!threadId) return;
    const connection = await this.connection();
    try {
      const pager = new Pager((await connection.request("thread/read", { threadId })).thread);
      while (!pager.done) yield* (await pager.next(connection, 100)).entries.reverse();
    } catch (error) {
      if (started || !isUnknownThread(error)) throw error;
    }
  }

  private async readPage(pager: Pager, limit: number): Promise<TranscriptPage> {
    const page = await pager.next(await this.connection(), limit);
    await this.notes.load(page.entries.map(({ turnId }) => turnId));
    return page;
  }

  private async connection(): Promise<Connection> {
    return (await this.thread.session.server.connect()).connection;
  }
}
