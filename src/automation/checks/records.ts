import * as z from "zod";
import { Cached } from "../../base/cached";
import { omit } from "../../base/lists";
import { firstFormat, type Store } from "../../base/store";
import { type CheckResult, checkResult } from "../../messages/checks";
import { ThreadStore } from "../../threads";

const MAX_EARLIER_RESULTS = 200;

const check = z.object({
  command: z.string().optional(),
  latest: checkResult.optional(),
  /** Of the files as the latest run left them. */
  fingerprint: z.string().optional(),
});
type Check = z.infer<typeof check>;

/** All that the list needs, in one small file for the folder. */
const indexFormat = firstFormat(z.object({ threads: z.record(z.string(), check).default({}) }));
const runsFormat = firstFormat(
  z.object({
    /** The result at the foot of each earlier turn. */
    earlier: z.array(checkResult).default([]),
    /** Of the latest run, as it would go to Codex. */
    output: z.string().default(""),
  }),
);

/** The stored checks of a folder's threads. A change holds at once, and resolves when it is stored. */
export class CheckRecords {
  private readonly index;

  constructor(
    private readonly store: Store,
    private readonly changed: () => void,
  ) {
    this.index = new Cached(store.document("checks", indexFormat), indexFormat.empty());
  }

  get all(): [key: string, check: Check][] {
    return Object.entries(this.index.value.threads);
  }

  of(key: string): Check {
    return this.index.value.threads[key] ?? {};
  }

  /** Empty until it is refreshed. */
  runsOf(key: string) {
    const document = new ThreadStore(this.store).thread(key).document("check", runsFormat);
    return new Cached(document, runsFormat.empty());
  }

  update(key: string, change: (check: Check) => Check): Promise<void> {
    return this.write(({ [key]: old = {}, ...others }) => ({ ...others, [key]: { ...old, ...change(old) } }));
  }

  async forget(key: string): Promise<void> {
    if (key in this.index.value.threads) await this.write((threads) => omit(threads, key));
  }

  /** Resolves with whether there was anything new. */
  async refresh(): Promise<boolean> {
    const isNew = await this.index.refresh();
    if (isNew) this.changed();
    return isNew;
  }

  private write(change: (threads: Record<string, Check>) => Record<string, Check>): Promise<void> {
    const stored = this.index.update(({ threads }) => ({ threads: change(threads) }));
    this.changed();
    return stored;
  }
}

/** A result that a later run has replaced no longer speaks for the files. */
export const withEarlier = (earlier: CheckResult[], replaced: CheckResult): CheckResult[] =>
  [...earlier.filter(({ turnId }) => turnId !== replaced.turnId), { ...replaced, outdated: true }].slice(
    -MAX_EARLIER_RESULTS,
  );
