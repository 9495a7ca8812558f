import { lastFooter, type Thread, type ThreadEvent, USAGE_LIMIT } from "../../threads";
import type { Wake, WakeNeeds } from "./wakes";

/** The provider's clock may be a little behind this one. */
const MARGIN_MS = 15_000;

function lastTurn({ transcript }: Thread) {
  const last = lastFooter(transcript.rows);
  const row = last && transcript.annotate(last);
  return row?.kind === "turn" ? row : undefined;
}

/** Somebody has continued by hand, here or in another client. */
export function hasGoneOn(thread: Thread): boolean {
  const last = lastTurn(thread);
  return thread.status.running || (!!last && last.problem?.title !== USAGE_LIMIT);
}

const isFor = (thread: Thread) => (wake: Wake) =>
  wake.key === thread.key && wake.awaits.kind === "limit" && !wake.sender;

/** Continues a thread once, when the usage limit that stopped it resets. The trigger resumes a goal that it halted. */
export class LimitWatch {
  constructor(private readonly needs: WakeNeeds) {}

  async add(thread: Thread): Promise<void> {
    const at = lastTurn(thread)?.problem?.resetsAt;
    if (!at) throw new Error("Codex has not said when the limit resets. Name a time with /later.");
    const written = { key: thread.key, text: "Continue.", attachments: [], dueAt: at + MARGIN_MS };
    const trigger = { kind: "limit", label: "Continuing after the usage limit" } as const;
    await this.needs.wakes.add({ ...written, trigger, awaits: { kind: "limit", at } }, isFor(thread));
  }

  /** An attempt by hand ends the wait, unless it meets a limit too. */
  async observe(thread: Thread, event: ThreadEvent): Promise<void> {
    const { wakes } = this.needs;
    const wake = event.type === "turnEnded" && wakes.all.find(isFor(thread));
    if (!wake) return;
    const { title, resetsAt: at } = lastTurn(thread)?.problem ?? {};
    if (title !== USAGE_LIMIT || wake.held) await wakes.remove(isFor(thread));
    else if (at) {
      await wakes.change(wake.id, () => ({ awaits: { kind: "limit", at }, dueAt: at + MARGIN_MS }));
    }
  }
}
