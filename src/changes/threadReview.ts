import { Updates } from "../base/updates";
import { topOf } from "../git/gitDir";
import { type Change, isCommitted, isUndone } from "./history/history";
import { changesIn, comparisonsOf, type ListedFile, listFiles } from "./history/listing";
import type { News } from "./history/log";
import type { Mark } from "./history/marks";
import { takeBack } from "./history/revert";
import { isClaimed, Summarizer } from "./history/summaries";
import type { Marks } from "./reviewMarks";
import { readVersion } from "./snapshots/disk";
import type { Storage } from "./storage";
import type { Comparison, ReviewList, ReviewState } from "./types";

interface Needs {
  folder: string;
  key: string;
  storage: Storage;
  marks: Marks;
  changed: () => void;
}

const AFFECTING = new Set(["write", "undo", "redo", "keep", "moved", "rewound"]);

type Row = ListedFile & { state: ReviewState };

/** The files that a thread has changed since they were last committed, and how far the user is with each. */
export class ThreadReview {
  /** Undefined while there is nothing to list. */
  list: ReviewList | undefined;
  private rows: Row[] = [];
  private readonly summarizer: Summarizer;
  private readonly updates = new Updates(() => this.update());

  constructor(private readonly needs: Needs) {
    this.summarizer = new Summarizer(needs.folder, needs.storage.objects);
  }

  /** Oldest first. What a rewind has taken back is no longer the thread's. */
  get changes(): Change[] {
    const { key, storage } = this.needs;
    const rewound = storage.log.history.rewoundIn(key);
    return changesIn(storage.log.history.turnsOf(key)).filter(
      (change) => !isCommitted(change) && !(rewound.has(change.turn.id) && isUndone(change)),
    );
  }

  /** The files in which the user has yet to keep or undo this thread's changes. */
  get unreviewed(): Mark[] {
    const { key, marks } = this.needs;
    return marks.files.filter(({ threads }) => threads.includes(key));
  }

  /** The changes behind one row, or without a path behind the whole list. */
  scope(path?: string): { changes: ReadonlySet<string> } {
    const changes = path ? this.rows.flatMap((row) => (row.path === path ? row.changes : [])) : this.changes;
    return { changes: new Set(changes.map(({ id }) => id)) };
  }

  /** Keeps this thread's changes, and not another's in the same file. */
  async keep(path?: string): Promise<void> {
    const own = this.scope(path).changes;
    const marks = this.unreviewed.map((mark) => ({
      ...mark,
      changes: mark.changes.filter(({ id }) => own.has(id)),
    }));
    await this.needs.marks.keep(marks);
    await this.settled();
  }

  /** Each file as it is on disk, and as it would be without the thread's changes. An undone one has nothing to compare. */
  async comparisons(path?: string): Promise<Comparison[]> {
    const { objects } = this.needs.storage;
    const files: ListedFile[] = [];
    for (const row of this.rows.filter(
      (each) => each.state !== "undone" && each.path === (path ?? each.path),
    )) {
      const after = await readVersion(objects, row.path).catch(() => row.after);
      const before =
        row.before && after ? await takeBack(objects, row, after).catch(() => row.before) : row.before;
      files.push({ ...row, before, after });
    }
    return comparisonsOf(files);
  }

  follow(news: News): void {
    const affects = news?.entries.some(({ kind }) => AFFECTING.has(kind)) ?? true;
    if (affects) this.updates.request();
  }

  settled(): Promise<void> {
    return this.updates.settled();
  }

  private async update(): Promise<void> {
    const { key, storage, marks, changed } = this.needs;
    await marks.settled();
    const { changes } = this;
    if (changes.length === 0 && !this.list) return;
    const { history } = storage.log;
    const list = (some: Change[]) => listFiles(storage.objects, history, some);
    const claimed = changes.filter(isClaimed);
    const undone = new Map((await list(claimed.filter(isUndone))).map((file) => [file.path, file]));
    const marked = new Set(this.unreviewed.map(({ path }) => path));

    const rows = (await list(claimed.filter((change) => !isUndone(change)))).map((file): Row => {
      const all = [...(undone.get(file.path)?.changes ?? []), ...file.changes];
      undone.delete(file.path);
      return { ...file, changes: all, state: stateOf(all, marked.has(file.path)) };
    });
    for (const file of undone.values()) rows.push({ ...file, state: "undone" });
    rows.sort((a, b) => (a.path < b.path ? -1 : 1));

    const roots = [...new Set(history.turnsOf(key).flatMap((turn) => turn.roots))];
    const own = await this.summarizer.describe(rows, roots);
    const unsure = await this.summarizer.describe(
      await list(changes.filter((each) => !isClaimed(each))),
      roots,
    );
    // A folder may have become a repository only after the turn.
    const isInGit = roots.some((root) => topOf(root));
    this.rows = rows;
    this.list =
      own.count + unsure.count === 0
        ? undefined
        : {
            files: own.listed.map((file, at) => ({ ...file, state: rows[at]?.state ?? "kept" })),
            fileCount: own.count,
            reviewedCount: rows.filter(({ path, state }) => state === "undone" || !marked.has(path)).length,
            undoneCount: rows.filter(({ state }) => state === "undone").length,
            unsure: unsure.listed,
            unsureCount: unsure.count,
            canCommit: claimed.some((change) => !isUndone(change) && (!!change.head || isInGit)),
          };
    changed();
  }
}

function stateOf(changes: Change[], isMarked: boolean): ReviewState {
  const hasUndos = changes.some(({ undos }) => undos.length > 0);
  if (!isMarked) return hasUndos ? "partlyUndone" : "kept";
  const hasKept = changes.some(({ kept, reviewed, before }) => kept || reviewed !== before);
  return hasUndos || hasKept ? "partlyReviewed" : "unreviewed";
}
