import * as z from "zod";
import { displayPath } from "../base/paths";
import { firstFormat } from "../base/store";
import type { FolderChanges, Overlap } from "../changes";
import type { ThreadStore } from "../threads";
import type { ThreadList } from "./list/threadList";
import type { OpenThreads } from "./openThreads";

const NAMED_FILES = 3;

/** The files that a thread has been told of, by the key of the other thread. */
const told = firstFormat(z.object({ files: z.record(z.string(), z.array(z.string())).default({}) }));

interface Needs {
  threads: Pick<OpenThreads, "all" | "use">;
  list: Pick<ThreadList, "titles">;
  changes: Pick<FolderChanges, "overview">;
  store: ThreadStore;
}

function describe(other: string, names: string[]): string {
  const more = names.length - NAMED_FILES;
  const listed = more > 1 ? [...names.slice(0, NAMED_FILES), `${more} more files`] : names;
  return `This thread and “${other}” have both changed ${new Intl.ListFormat("en-GB").format(listed)}.`;
}

/** Tells two threads when they have changed the same file, once for each pair and file. */
export class Collisions {
  constructor(private readonly needs: Needs) {}

  async report(overlap: Overlap): Promise<void> {
    const titles = await this.needs.list.titles();
    const { thread } = overlap;
    const title = titles.get(thread);
    if (!title) return;
    for (const [other, files] of this.rivalsIn(overlap, titles)) {
      await Promise.all([
        this.tell(thread, { key: other, title: titles.get(other) ?? "" }, files),
        this.tell(other, { key: thread, title }, files),
      ]);
    }
  }

  /**
   * For each file, the threads that are still in the turn that changed it, and the last other one whose change awaits
   * review. Naming every such thread would bury a user who never presses Keep.
   */
  private rivalsIn({ others }: Overlap, listed: ReadonlyMap<string, string>): Map<string, Set<string>> {
    const { threads, changes } = this.needs;
    const running = threads.all.filter(({ status }) => status.running).map(({ key }) => key);
    const rivals = new Map<string, Set<string>>();
    const add = (key: string, file: string) => rivals.set(key, (rivals.get(key) ?? new Set()).add(file));
    const lastUnreviewed = new Map<string, string>();
    for (const { change, turn, threads: owners } of others) {
      const key = owners.find((each) => listed.has(each));
      if (!key) continue;
      if (running.includes(key) && changes.overview.latestTurn(key) === turn) add(key, change.path);
      else if (!change.kept) lastUnreviewed.set(change.path, key);
    }
    for (const [file, key] of lastUnreviewed) add(key, file);
    return rivals;
  }

  private async tell(key: string, other: { key: string; title: string }, files: Set<string>): Promise<void> {
    const { threads, changes, store } = this.needs;
    const document = store.thread(key).document("collisions", told);
    let news: string[] = [];
    await document.update(({ files: all }) => {
      const known = new Set(all[other.key]);
      news = [...files].filter((file) => !known.has(file)).sort();
      return { files: { ...all, [other.key]: [...known, ...news] } };
    });
    if (!news.length) return;
    await threads.use(key, (thread) => {
      const names = news.map((file) => displayPath(thread.checkout.root, file));
      return thread.warn(describe(other.title, names), changes.overview.latestTurn(key));
    });
  }
}
