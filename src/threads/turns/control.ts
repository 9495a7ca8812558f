import type { RunningTurn, ThreadView } from "../../messages/view";
import type { Notification } from "../../protocol/notifications";
import { ifRefused } from "../../server/errors";
import type { Thread } from "../thread";

/** Gets a turn ready, and returns the request that starts it. That gives the turn's id if it knows it. */
export type Preparation = (signal: AbortSignal) => Promise<() => Promise<string>>;

interface Terminal {
  itemId: string;
  processId: string;
  command: string;
  threadId: string;
}

export const STOPPED_UNSENT = "You stopped before this was sent.";

/** What is running in a thread: its turn, its sub-agents' turns, and commands that outlive them. */
export class Turns {
  /** Empty until Codex has named the turn. */
  activeId: string | undefined;
  /** Commands that are still running after their turn. */
  private background: Terminal[] = [];
  /** By thread id. In a review this differs from `activeId`: it is the reviewer's own turn. */
  private readonly announced = new Map<string, string>();
  /** A turn is being prepared, or Codex has been asked for it and has not answered. */
  private starting: "preparing" | "requested" | undefined;
  private stopper = new AbortController();
  private turnsHeardOf = 0;
  private stoppedAt: number | undefined;

  constructor(private readonly thread: Thread) {}

  get running(): boolean {
    return this.starting !== undefined || this.activeId !== undefined;
  }

  get steerable(): boolean {
    return !!this.activeId && this.stoppedAt === undefined;
  }

  /** Aborted by the next Stop. */
  get stopSignal(): AbortSignal {
    return this.stopper.signal;
  }

  get busy(): boolean {
    return this.running || this.goesOn || this.background.length > 0;
  }

  /** A sub-agent is at work, or a goal is between two of its turns. */
  private get goesOn(): boolean {
    return this.announced.size > 0 || this.thread.goal.active;
  }

  get view(): RunningTurn | null {
    const { session, courier } = this.thread;
    if (this.running) return { unanswered: session.liveness.unanswered, stoppedAt: this.stoppedAt };
    return courier.aboutToSend ? {} : null;
  }

  async anythingRunning(): Promise<boolean> {
    return this.activeId !== undefined || this.goesOn || (await this.terminals()).length > 0;
  }

  /** The turn is not requested if the user stops first. */
  async begin(prepare: Preparation): Promise<void> {
    const signal = this.stopSignal;
    this.starting = "preparing";
    this.thread.changed();
    try {
      const request = await prepare(signal);
      signal.throwIfAborted();
      this.starting = "requested";
      const heardBefore = this.turnsHeardOf;
      const id = await request();
      if (this.turnsHeardOf === heardBefore) this.activeId = id;
    } finally {
      this.starting = undefined;
      if (!this.running) this.stoppedAt = undefined;
      this.thread.changed();
    }
  }

  /** Takes over a turn that was running before we connected. */
  rejoin(threadId: string, turnId: string): void {
    this.activeId = turnId;
    this.announced.set(threadId, turnId);
  }

  async observe({ method, params }: Notification, own: boolean): Promise<void> {
    if (method === "turn/started") {
      this.announced.set(params.threadId, params.turn.id);
      if (own) {
        this.turnsHeardOf++;
        this.activeId ||= params.turn.id;
      }
      if (this.stoppedAt) await this.interrupt(params.threadId, params.turn.id);
    } else if (method === "turn/completed") {
      this.announced.delete(params.threadId);
      if (!own) return;
      const stopped = this.stoppedAt !== undefined;
      this.turnsHeardOf++;
      this.activeId = this.stoppedAt = undefined;
      if (stopped) await this.endNewCommands();
      await this.refreshBackground();
    } else if (
      method === "item/completed" &&
      this.background.some(({ itemId }) => itemId === params.item.id)
    ) {
      this.background = this.background.filter(({ itemId }) => itemId !== params.item.id);
    }
  }

  /** Pauses the goal, interrupts the turn and its sub-agents, and ends the commands that they started. */
  async stop(): Promise<void> {
    this.thread.courier.stop();
    this.stopper.abort(new Error(STOPPED_UNSENT));
    this.stopper = new AbortController();
    // What is left of a preparation ends by itself, and the user need not watch that.
    if (this.starting === "preparing") this.starting = undefined;
    if (this.running) this.stoppedAt ??= Date.now();
    this.thread.changed();
    // Until it is paused, a goal can begin another turn.
    await this.thread.goal.pause().finally(() => this.interruptAll());
  }

  private async interruptAll(): Promise<void> {
    if (!this.running) return;
    this.stoppedAt ??= Date.now();
    await Promise.all([...this.announced].map(([threadId, turnId]) => this.interrupt(threadId, turnId)));
  }

  /** Commands and sub-agents that go on by themselves, each under an id that `endCommands` takes. */
  get leftRunning(): ThreadView["background"] {
    const agents = this.running ? [] : [...this.thread.agents].filter(([id]) => this.announced.has(id));
    return [
      ...agents.map(([id, name]) => ({ id, kind: "agent" as const, label: `Sub-agent ${name}` })),
      ...this.background.map(({ itemId, command }) => ({
        id: itemId,
        kind: "command" as const,
        label: command,
      })),
    ];
  }

  async endCommands(itemIds: string[]): Promise<void> {
    for (const [threadId, turnId] of this.announced) {
      if (itemIds.includes(threadId)) await this.interrupt(threadId, turnId);
    }
    await this.end(({ itemId, threadId }) => itemIds.includes(itemId) || itemIds.includes(threadId));
    await this.refreshBackground();
  }

  async terminals(): Promise<Terminal[]> {
    const loaded = this.thread.loader.current;
    if (!loaded) return [];
    const lists = [loaded.threadId, ...this.thread.agents.keys()].map(async (threadId) => {
      const { data } = await loaded.link.connection
        .request("thread/backgroundTerminals/list", { threadId })
        .catch(ifRefused({ data: [] }));
      return data.map((terminal) => ({ ...terminal, threadId }));
    });
    return (await Promise.all(lists)).flat();
  }

  /** The server is gone, and all that ran there with it. */
  reset(): void {
    this.turnsHeardOf++;
    this.activeId = this.stoppedAt = undefined;
    this.announced.clear();
    this.background = [];
  }

  async refreshBackground(): Promise<void> {
    const { transcript } = this.thread.timeline;
    const ended = ({ turnId }: { turnId: string }) => !this.running || transcript.hasEnded(turnId);
    const candidates = transcript.runningItems().filter(ended);
    const terminals = await this.terminals();
    const isLeft = ({ itemId }: Terminal) => !this.running || candidates.some(({ id }) => id === itemId);
    this.background = terminals.filter(isLeft);
    transcript.setRunning(candidates, false);
    transcript.setRunning(
      terminals.map(({ itemId }) => ({ id: itemId })),
      true,
    );
    this.thread.changed();
  }

  private endNewCommands(): Promise<void> {
    const earlier = new Set(this.background.map(({ itemId }) => itemId));
    // In turn with the next message, whose commands must not be taken for the stopped turn's.
    return this.thread.courier.exclusively(() => this.end(({ itemId }) => !earlier.has(itemId)));
  }

  private async end(applies: (terminal: Terminal) => boolean): Promise<void> {
    const connection = this.thread.loader.current?.link.connection;
    for (const { threadId, processId } of (await this.terminals()).filter(applies)) {
      await connection?.request("thread/backgroundTerminals/terminate", { threadId, processId });
    }
  }

  /** Refused when the turn has ended by itself meanwhile. */
  private async interrupt(threadId: string, turnId: string): Promise<void> {
    const connection = this.thread.loader.current?.link.connection;
    const ask = (id: string) => connection?.request("turn/interrupt", { threadId, turnId: id });
    await ask(turnId)?.catch(async (error: unknown) => {
      ifRefused(undefined)(error);
      const outer = threadId === this.thread.id && this.activeId;
      if (outer && outer !== turnId) await ask(outer)?.catch(ifRefused(undefined));
    });
  }
}
