import { randomUUID } from "node:crypto";
import { CommandRecord, type CommandResult, type Thread, type ThreadEvent } from "../../threads";
import type { Wake, WakeNeeds } from "./wakes";

const CUT_OFF = "was cut off when its window closed or Codex stopped, and has no exit code";

/** Of a command whose end was never reported, only what it had printed is known. */
function newsOf(command: string, result: Partial<CommandResult> = {}): Partial<Wake> {
  const { exitCode, text = "", clipped } = result;
  const ending = exitCode === undefined ? CUT_OFF : `ended with exit code ${exitCode}`;
  const record = new CommandRecord(command, undefined);
  record.replace(clipped ? `(Earlier lines are left out.)\n${text}` : text);
  record.ended = { exitCode };
  return {
    text: `The command ${ending}. Go on from there.`,
    trigger: {
      kind: "command",
      label: `A background command ${exitCode === undefined ? "was cut off" : "ended"}`,
    },
    report: { id: randomUUID(), kind: "terminal", label: "output", text: record.text },
  };
}

/** Tells a thread how one of its background commands has ended. */
export class CommandWatch {
  /** Since when this window has not been able to watch a command, by the wake's id. */
  private readonly lost = new Map<string, number>();

  constructor(private readonly needs: WakeNeeds) {}

  async add(thread: Thread, itemId: string): Promise<void> {
    const row = thread.transcript.get(itemId);
    const running = thread.status.background.find(({ id, kind }) => id === itemId && kind === "command");
    const command = row?.kind === "command" ? row.command : running?.label;
    if (!command) throw new Error("That command is no longer running.");
    const { id } = await this.needs.wakes.add(
      { key: thread.key, text: "", attachments: [], awaits: { kind: "command", itemId, command } },
      (other) => other.awaits.kind === "command" && other.awaits.itemId === itemId,
    );
    // It may have ended during the write.
    await this.settleIfOver(thread, id, this.needs.clock.now());
  }

  async observe(event: ThreadEvent): Promise<void> {
    if (event.type !== "toolEnded" && event.type !== "commandStopping") return;
    const { wakes, clock } = this.needs;
    const wake = wakes.awaiting("command").find(({ awaits }) => awaits.itemId === event.itemId);
    if (!wake || this.lost.has(wake.id)) return;
    // A user who ends a command wants quiet, and not a turn about it.
    if (event.type === "commandStopping") return wakes.remove(({ id }) => id === wake.id);
    await wakes.settle(wake.id, { ...newsOf(wake.awaits.command, event.result), dueAt: clock.now() });
  }

  /** Codex is stopping or the link is lost, so the end of a command would go unheard. */
  loseSight(): void {
    for (const { id } of this.own) if (!this.lost.has(id)) this.lost.set(id, this.needs.clock.now());
  }

  /** Stores when this window closed, so that the next can tell a reload from a night away. Never rejects. */
  async leave(): Promise<void> {
    this.loseSight();
    await Promise.allSettled(
      this.own.map(({ id }) => this.needs.wakes.settle(id, { leftAt: this.lost.get(id) })),
    );
  }

  /** Looks up the commands that nobody has watched for a while. A turn on the user's own server keeps them running. */
  async recover(orphans: Set<string>): Promise<void> {
    const { session, wakes } = this.needs;
    for (const { id, key, awaits, leftAt, writtenAt } of wakes.awaiting("command")) {
      const lostAt = orphans.has(id) ? (leftAt ?? writtenAt) : this.lost.get(id);
      if (lostAt === undefined) continue;
      await session.threads.use(key, async (thread) => {
        await thread.reconnect();
        await thread.transcript.loadUntil(() => !!thread.transcript.get(awaits.itemId));
        this.lost.delete(id);
        // After a reload in mid-turn, only Codex knows the commands of earlier turns.
        const runs = (await thread.listCommands()).some(({ itemId }) => itemId === awaits.itemId);
        if (!runs) await this.settleIfOver(thread, id, lostAt);
      });
      if (this.awaited(id)) await wakes.settle(id, { window: wakes.thisWindow, leftAt: undefined });
    }
  }

  private get own(): Wake[] {
    const { wakes } = this.needs;
    return wakes.awaiting("command").filter(({ window }) => window === wakes.thisWindow);
  }

  private awaited(id: string) {
    return this.needs.wakes.awaiting("command").find((each) => each.id === id)?.awaits;
  }

  private async settleIfOver({ status, transcript }: Thread, id: string, dueAt: number): Promise<void> {
    const awaits = this.awaited(id);
    if (!awaits || status.background.some((each) => each.id === awaits.itemId)) return;
    const row = transcript.get(awaits.itemId);
    const seen = row?.kind === "command" ? row : undefined;
    // Codex makes up an exit code for a command that it ends as it shuts down.
    const result = seen?.status === "stopped" ? { ...seen, exitCode: undefined } : seen;
    await this.needs.wakes.settle(id, { ...newsOf(awaits.command, result), dueAt });
  }
}
