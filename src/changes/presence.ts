import { randomUUID } from "node:crypto";
import * as z from "zod";
import { errorCode } from "../base/errors";
import { isInside } from "../base/paths";
import type { Store, StoredDocument } from "../base/store";
import type { Activity, Period } from "./activity";
import type { EditorListener } from "./buffers";

/** A thread whose turn or commands are running. */
export interface Worker extends EditorListener {
  threadKey: string;
  activity: Activity;
}

const stay = z.object({
  id: z.string(),
  pid: z.number(),
  roots: z.array(z.string()),
  from: z.number(),
  to: z.number().optional(),
});
type Stay = z.infer<typeof stay>;

const KEPT_STAYS = 50;

// Shared by the whole process, because a thread of one workspace folder can write in the others.
const workers = new Set<Worker>();
/** The work periods of this process, each with its thread's key. */
const localStays = new Map<Stay, string>();

/** Runs a write of our own, such as an undo, so that running turns count it as the user's and not Codex's. */
export async function writingAsUser<T>(paths: string[], write: () => Promise<T>): Promise<T> {
  const finishers = await Promise.all([...workers].map((worker) => worker.userWrites(paths)));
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
export class Presence {
  private readonly stays: StoredDocument<Stay[]>;

  constructor(store: Store) {
    this.stays = store.document("presence", { version: 1, schema: z.array(stay), empty: () => [] });
  }

  /** Notes that a thread has started to work in these roots. Call the returned function when it stops. */
  enter(worker: Worker, roots: string[]): () => Promise<void> {
    const own: Stay = { id: randomUUID(), pid: process.pid, roots, from: Date.now() };
    workers.add(worker);
    localStays.set(own, worker.threadKey);
    void this.publish(own);
    return () => {
      own.to = Date.now();
      workers.delete(worker);
      const ended = [...localStays.keys()].filter(({ to }) => to !== undefined);
      for (const old of ended.slice(0, -KEPT_STAYS)) localStays.delete(old);
      return this.publish(own);
    };
  }

  /** Whether a patch of another thread in this VS Code window explains a change. */
  patchedByOther(worker: Worker, file: string, period: Period): boolean {
    return [...workers].some(
      (other) => other !== worker && other.activity.claim(file, period)?.by === "patch",
    );
  }

  /** Returns a test of whether any other thread could have made a change. */
  async others(worker: Worker): Promise<(file: string, period: Period) => boolean> {
    const elsewhere = (await this.stays.read().catch(() => [])).filter(({ pid, to }) =>
      to === undefined ? isOtherLiveProcess(pid) : pid !== process.pid,
    );
    const here = [...localStays].filter(([, owner]) => owner !== worker.threadKey).map(([each]) => each);
    const all = [...elsewhere, ...here];
    return (file, period) =>
      all.some(
        ({ roots, from, to = Infinity }) =>
          from <= period.to && period.from < to && roots.some((root) => isInside(root, file)),
      );
  }

  /** Resolves once all pending writes are done. */
  async settled(): Promise<void> {
    await this.stays.read().catch(() => undefined);
  }

  /** Failures are ignored: if the store cannot be written, the turn already warns about its checkpoint. */
  private async publish(own: Stay): Promise<void> {
    await this.stays
      .update((all) => [...all.filter(({ id }) => id !== own.id), own].slice(-KEPT_STAYS))
      .catch(() => undefined);
  }
}
