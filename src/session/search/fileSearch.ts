import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Notification, NotificationParams } from "../../protocol/notifications";
import type { Connection } from "../../server/connection";
import type { CodexServer } from "../../server/server";

type Matches = NotificationParams<"fuzzyFileSearch/sessionUpdated">["files"];

/** An index does not pick up new files, so it is kept only while a word is being typed. */
const INDEX_LIFE_MS = 5000;
/** On a slow disk, the matches found by this time are returned. */
const LONGEST_WAIT_MS = 3000;

/**
 * One of Codex's file search sessions. It lists the folders once, and matches many queries against the list.
 */
class Index {
  private readonly sessionId = randomUUID();
  private readonly started: Promise<unknown>;
  private readonly subscription;
  private query = "";
  /** The query as it is sent, which Codex repeats with its matches. */
  private asked = "";
  private matches: Matches = [];
  private walked = false;
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly roots: string[],
  ) {
    this.subscription = connection.onNotification((notification) => this.observe(notification));
    this.started = connection.request("fuzzyFileSearch/sessionStart", { sessionId: this.sessionId, roots });
  }

  continues(connection: Connection, roots: string[], query: string): boolean {
    const sameWord = query !== "" && (query.startsWith(this.query) || this.query.startsWith(query));
    return sameWord && connection === this.connection && roots.join() === this.roots.join();
  }

  /** If a newer query arrives before the answer, both get the newer one's matches. */
  async find(query: string): Promise<Matches> {
    [this.query, this.asked, this.matches] = [query, query, []];
    await this.started;
    if (!query) return [];
    const answered = new Promise<void>((resolve) => this.waiting.push(resolve));
    await this.ask();
    await Promise.race([answered, sleep(LONGEST_WAIT_MS, undefined, { ref: false })]);
    return this.matches;
  }

  dispose(): void {
    this.subscription.dispose();
    this.answer();
    this.started
      .then(() => this.connection.request("fuzzyFileSearch/sessionStop", { sessionId: this.sessionId }))
      // A failure does not matter: Codex drops the session when the connection ends.
      .catch(() => undefined);
  }

  private ask(): Promise<unknown> {
    return this.connection.request("fuzzyFileSearch/sessionUpdate", {
      sessionId: this.sessionId,
      query: this.asked,
    });
  }

  private observe({ method, params }: Notification): void {
    if (!("sessionId" in params) || params.sessionId !== this.sessionId) return;
    if (method === "fuzzyFileSearch/sessionUpdated" && params.query === this.asked) {
      this.matches = params.files;
      if (this.walked) this.answer();
    } else if (method === "fuzzyFileSearch/sessionCompleted" && !this.walked) {
      // Partial results can still arrive after this. Ask again with a leading space, which the search
      // ignores, so that the complete results can be recognised by their query.
      [this.walked, this.asked] = [true, ` ${this.query}`];
      this.ask().catch(() => this.answer());
    }
  }

  private answer(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}

/** Codex's fuzzy search for files. The folders are walked once for a word, not for each letter. */
export class FileSearch {
  private index: Index | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: CodexServer) {}

  /** An empty query returns nothing, but has Codex start listing the folders. */
  async find(roots: string[], query: string): Promise<Matches> {
    const { connection } = await this.server.connect();
    if (!this.index?.continues(connection, roots, query)) this.drop();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.drop(), INDEX_LIFE_MS).unref();
    return (this.index ??= new Index(connection, roots)).find(query);
  }

  private drop(): void {
    this.index?.dispose();
    this.index = undefined;
  }
}
