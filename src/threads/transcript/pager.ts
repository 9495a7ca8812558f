import type { ThreadInfo } from "../../protocol/threads";
import type { Connection } from "../../server/connection";
import type { TranscriptPage, TurnState } from "./transcript";

const LEGACY_TURNS_PER_PAGE = 10;

/** Reads a stored thread from its end backwards. It needs no lock, so it works on any thread. */
export class Pager {
  done = false;
  /** The turns met so far, newest first. */
  readonly turns = new Map<string, TurnState>();
  private itemCursor: string | undefined;
  private turnCursor: string | undefined;
  private turnsDone = false;

  constructor(private readonly thread: ThreadInfo) {}

  async next(connection: Connection, limit: number): Promise<TranscriptPage> {
    const entries = isLegacy(this.thread)
      ? await this.nextLegacy(connection)
      : await this.nextItems(connection, limit);
    return { entries, turns: this.turns };
  }

  private async nextItems(connection: Connection, limit: number): Promise<TranscriptPage["entries"]> {
    const [{ data, nextCursor }] = await Promise.all([
      connection.request("thread/items/list", {
        threadId: this.thread.id,
        cursor: this.itemCursor,
        limit,
        sortDirection: "desc",
      }),
      this.turns.size ? undefined : this.nextTurns(connection, "notLoaded", limit),
    ]);
    while (!this.turnsDone && data.some(({ turnId }) => !this.turns.has(turnId))) {
      await this.nextTurns(connection, "notLoaded", limit);
    }
    this.itemCursor = nextCursor ?? undefined;
    this.done = !nextCursor;
    return data.reverse();
  }

  private async nextLegacy(connection: Connection): Promise<TranscriptPage["entries"]> {
    const turns = await this.nextTurns(connection, "full", LEGACY_TURNS_PER_PAGE);
    this.done = this.turnsDone;
    return turns.reverse().flatMap((turn) => turn.items.map((item) => ({ turnId: turn.id, item })));
  }

  private async nextTurns(connection: Connection, itemsView: "notLoaded" | "full", limit: number) {
    const { data, nextCursor } = await connection.request("thread/turns/list", {
      threadId: this.thread.id,
      cursor: this.turnCursor,
      limit,
      sortDirection: "desc",
      itemsView,
    });
    for (const { id, status, error } of data) this.turns.set(id, { id, status, error });
    this.turnCursor = nextCursor ?? undefined;
    this.turnsDone = !nextCursor;
    return data;
  }
}

/** Threads of older Codex versions can only be read turn by turn, and cannot be rewound. */
export const isLegacy = (thread: ThreadInfo) => thread.historyMode === "legacy";
