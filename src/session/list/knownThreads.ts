import * as z from "zod";
import { firstFormat, type Store } from "../../base/store";

const MAX_THREADS = 200;

const known = z.object({
  title: z.string(),
  /** Its last activity, in epoch milliseconds. */
  at: z.number(),
});
export type Known = z.infer<typeof known>;

const format = firstFormat(z.object({ threads: z.record(z.string(), known).default({}) }));

/** Undefined forgets a thread. */
type Edits = Map<string, Known | undefined>;

function withEdits(threads: Record<string, Known>, edits: Edits): [string, Known][] {
  return [...new Map([...Object.entries(threads), ...edits])]
    .flatMap(([key, each]): [string, Known][] => (each ? [[key, each]] : []))
    .sort(([, a], [, b]) => b.at - a.at)
    .slice(0, MAX_THREADS);
}

/** The titles and times of a folder's latest threads. Codex has them too, but would have to be started for them. */
export class KnownThreads {
  private stored: Record<string, Known> = {};
  private readonly unstored: Edits = new Map();
  private loading: Promise<void> | undefined;
  private readonly document;

  constructor(store: Store) {
    this.document = store.document("list", format);
  }

  /** Newest first. */
  get all(): [key: string, known: Known][] {
    return withEdits(this.stored, this.unstored);
  }

  get(key: string): Known | undefined {
    return this.unstored.has(key) ? this.unstored.get(key) : this.stored[key];
  }

  /** Holds at once, and is on disk after `save`. */
  set(key: string, value: Known | undefined): void {
    const old = this.get(key);
    if (old?.title !== value?.title || old?.at !== value?.at) this.unstored.set(key, value);
  }

  /** Reads the file the first time. */
  load(): Promise<void> {
    return (this.loading ??= this.document.read().then(({ threads }) => void (this.stored = threads)));
  }

  /** Also takes in what other windows have stored. What a failed write leaves goes with the next. */
  async save(): Promise<void> {
    const edits = new Map(this.unstored);
    if (!edits.size) return;
    const saved = await this.document.update(({ threads }) => ({
      threads: Object.fromEntries(withEdits(threads, edits)),
    }));
    this.stored = saved.threads;
    for (const [key, value] of edits) if (this.unstored.get(key) === value) this.unstored.delete(key);
  }
}
