import { randomUUID } from "node:crypto";
import * as z from "zod";
import { errorCode } from "../base/errors";
import { isInside } from "../base/paths";
import type { Store, StoredDocument } from "../base/store";
import type { Activity, Period } from "./activity";
import type { EditorListener } from "./buffers";

/** A thread whose turn or commands are running. */
export interface ActiveThread extends EditorListener {
  threadKey: string;
  activity: Activity;
}

const workPeriod = z.object({
  id: z.string(),
  pid: z.number(),
  roots: z.array(z.string()),
  from: z.number(),
  to: z.number().optional(),
});
type WorkPeriod = z.infer<typeof workPeriod>;

const KEPT_PERIODS = 50;

// Shared by the whole process, because a thread of one workspace folder can write in the others.
const running = new Set<ActiveThread>();
/** The work periods of this process, each with its thread's key. */
const localPeriods = new Map<WorkPeriod, string>();

/** Runs a write of our own, such as an undo, so that running turns count it as the user's and not Codex's. */
export async function writingAsUser<T>(paths: string[], write: () => Promise<T>): Promise<T> {
  const finishers = await Promise.all([...running].map((thread) => thread.userWrites(paths)));
  try {
    return await write();
  } finally {
    await Promise.all(finishers.map((finish) => finish()));
  }
}

export function isOtherLiveProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

/** Tracks which threads were running where and when, in this VS Code window and others on the same folder. */
export class ActiveThreads {
  private readonly periods: StoredDocument<WorkPeriod[]>;

  constructor(store: Store) {
    // The file keeps the name that earlier versions gave it.
    this.periods = store.document("presence", { version: 1, schema: z.array(workPeriod), empty: () => [] });
  }

  /** Notes that a thread has started to work in these roots. Call the returned function when it stops. */
  register(thread: ActiveThread, roots: string[]): () => Promise<void> {
    const own: WorkPeriod = { id: randomUUID(), pid: process.pid, roots, from: Date.now() };
    running.add(thread);
    localPeriods.set(own, thread.threadKey);
    void this.publish(own);
    return () => {
      own.to = Date.now();
      running.delete(thread);
      const ended = [...localPeriods.keys()].filter(({ to }) => to !== undefined);
      for (const old of ended.slice(0, -KEPT_PERIODS)) localPeriods.delete(old);
      return this.publish(own);
    };
  }

  /** Whether a patch of another thread in this VS Code window explains a change. */
  patchedByOther(thread: ActiveThread, file: string, period: Period): boolean {
    return [...running].some(
      (other) => other !== thread && other.activity.claim(file, period)?.by === "patch",
    );
  }

  /** Returns a test of whether any other thread could have made a change. */
  async others(thread: ActiveThread): Promise<(file: string, period: Period) => boolean> {
    const elsewhere = (await this.periods.read().catch(() => [])).filter(({ pid, to }) =>
      to === undefined ? isOtherLiveProcess(pid) : pid !== process.pid,
    );
    const here = [...localPeriods].filter(([, owner]) => owner !== thread.threadKey).map(([each]) => each);
    const all = [...elsewhere, ...here];
    return (file, period) =>
      all.some(
        ({ roots, from, to = Infinity }) =>
          from <= period.to && period.from < to && roots.some((root) => isInside(root, file)),
      );
  }

  /** Resolves once all pending writes are done. */
  async settled(): Promise<void> {
    await this.periods.read().catch(() => undefined);
  }

  /** Failures are ignored: if the store cannot be written, the turn already warns about its checkpoint. */
  private async publish(own: WorkPeriod): Promise<void> {
    await this.periods
      .update((all) => [...all.filter(({ id }) => id !== own.id), own].slice(-KEPT_PERIODS))
      .catch(() => undefined);
  }
}
