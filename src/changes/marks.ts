import { randomUUID } from "node:crypto";
import path from "node:path";
import pLimit from "p-limit";
import { Emitter } from "vscode-jsonrpc/node";
import * as z from "zod";
import { errorMessage } from "../base/errors";
import { without } from "../base/lists";
import type { Log } from "../base/log";
import type { Store, StoredDocument } from "../base/store";
import { commitOf, gitDirOf } from "../git/head";
import type { Buffers } from "./buffers";
import type { Checkpoints } from "./checkpoints";
import { readVersion } from "./disk";
import { type Hunk, type MarkedText } from "./hunks";
import { toBytes } from "./lines";
import { sidesOf, takenBack } from "./markSides";
import { keepMine } from "./merge";
import { Restore, type Reversal } from "./restore";
import { revertStep } from "./revert";
import type { UndoOptions, UndoOutcome } from "./types";
import { isFile, type Step, step, type Version } from "./version";
import { yieldIfDue } from "./yieldIfDue";

/** A file with unreviewed changes: `before` is the reviewed version, and `after` the latest. */
const mark = step.extend({
  path: z.string(),
  /** The file's old path, if Codex moved it. */
  movedFrom: z.string().optional(),
  thread: z.string(),
  /** The threads that wrote to the file before `thread` did. */
  earlierThreads: z.array(z.string()).optional(),
  at: z.number(),
  gitDir: z.string().optional(),
  commit: z.string().optional(),
});
export type Mark = z.infer<typeof mark>;

/** A change that the user undid in the editor. It is kept until the thread's model has been told. */
const rejection = z.object({
  id: z.string(),
  thread: z.string(),
  path: z.string(),
  /** What Undo did. It is cleared once the thread has recorded it in its ledger. */
  step: step.optional(),
});
export type Rejection = z.infer<typeof rejection>;

const stored = z.object({ files: z.array(mark), rejections: z.array(rejection) });
type Stored = z.infer<typeof stored>;
type FileStep = Step & { path: string };

const MAX_MARKS = 1000;

export const threadsOf = ({ earlierThreads = [], thread }: Mark): string[] => [...earlierThreads, thread];

/** The changes in a folder that the user has neither kept nor undone. */
export class Marks {
  private data: Stored = { files: [], rejections: [] };
  private readonly document: StoredDocument<Stored>;
  private readonly inOrder = pLimit(1);
  private readonly didChange = new Emitter<void>();
  readonly onChange = this.didChange.event;

  constructor(
    store: Store,
    private readonly checkpoints: Checkpoints,
    private readonly buffers: Buffers,
    private readonly log: Log,
  ) {
    const empty = () => ({ files: [], rejections: [] });
    this.document = store.document("marks", { version: 1, schema: stored, empty });
  }

  get files(): readonly Mark[] {
    return this.data.files;
  }

  /** Reads the stored marks, and drops those made obsolete by a commit, a branch switch or pruning. */
  load(): Promise<void> {
    return this.change(async (files) => {
      if (files.size > 0) await this.checkpoints.refresh();
      const commits = memoize(commitOf);
      for (const { path, at, gitDir, commit } of files.values()) {
        if (at <= this.checkpoints.expiredUpTo || (gitDir && commits(gitDir) !== commit)) files.delete(path);
      }
    });
  }

  codexChanged(thread: string, steps: FileStep[]): Promise<void> {
    return this.change(async (files) => {
      const [gitDirs, commits] = [memoize(gitDirOf), memoize(commitOf)];
      for (const { path: file, before, after } of steps.slice(-MAX_MARKS)) {
        await yieldIfDue();
        if (![before, after].every((each) => each === null || isFile(each))) continue;
        const gitDir = gitDirs(path.dirname(file));
        const commit = gitDir && commits(gitDir);
        const old = files.get(file)?.commit === commit ? files.get(file) : undefined;
        const reviewed = old ? await this.rebase(old, before) : before;
        files.set(file, {
          ...old,
          path: file,
          before: reviewed,
          after,
          thread,
          earlierThreads: old && without(threadsOf(old), thread),
          at: Date.now(),
          gitDir,
          commit,
        });
      }
    });
  }

  /** Joins a move's deletion and creation into one mark, so that neither is undone without the other. */
  async codexMoved(moves: Map<string, string>): Promise<void> {
    if (moves.size === 0) return;
    await this.change((files) => {
      for (const [to, from] of moves) {
        const [source, target] = [files.get(from), files.get(to)];
        if (source?.after !== null || target?.before !== null) continue;
        const origin = source.movedFrom ?? from;
        files.delete(from);
        files.set(to, { ...target, before: source.before, movedFrom: origin === to ? undefined : origin });
      }
    });
  }

  userChanged(steps: FileStep[]): Promise<void> {
    return this.change(async (files) => {
      for (const { path, after } of steps) {
        const old = files.get(path);
        if (after === null) files.delete(path);
        else if (old) files.set(path, { ...old, before: await this.rebase(old, after), after });
      }
    });
  }

  /** Drops the marks of files that something else, such as `git restore`, has put back. */
  dropReverted(): Promise<void> {
    return this.change(async (files) => {
      const now = (file: string) => readVersion(this.checkpoints.objects, file).catch(() => undefined);
      for (const { path, before, movedFrom } of files.values()) {
        const isBack = (await now(movedFrom ?? path)) === before;
        if (isBack && (!movedFrom || (await now(path)) === null)) files.delete(path);
      }
    });
  }

  /** Undefined for a file that cannot be compared by line, such as a binary or very large one. */
  async text(of: Mark, decode: (bytes: Buffer) => PromiseLike<string>): Promise<MarkedText | undefined> {
    const sides = await sidesOf(this.checkpoints.objects, of);
    if (!sides) return undefined;
    const [before, after] = await Promise.all([decode(toBytes(sides.before)), decode(toBytes(sides.after))]);
    return { before, after, edits: sides.edits };
  }

  /**
   * Accepts the changes in these files. With a `hunk`, accepts only that, and `marks` must be just its file.
   */
  keep(marks: readonly Mark[], hunk?: Hunk): Promise<void> {
    return this.change(async (files) => {
      for (const each of marks.filter((shown) => files.get(shown.path)?.after === shown.after)) {
        const current = files.get(each.path) ?? each;
        const before = hunk
          ? await takenBack(this.checkpoints.objects, current, "all but", hunk)
          : each.after;
        if (before === each.after) files.delete(each.path);
        else files.set(each.path, { ...current, before });
      }
    });
  }

  async undo(marks: readonly Mark[], hunk?: Hunk, options: UndoOptions = {}): Promise<UndoOutcome> {
    const { objects } = this.checkpoints;
    const reversals: (Reversal & { of: Mark; rest: Version })[] = [];
    for (const of of marks) {
      const rest = hunk ? await takenBack(objects, of, "only", hunk) : of.before;
      const { path, after, movedFrom } = of;
      if (hunk || !movedFrom) reversals.push({ of, rest, path, steps: [{ before: rest, after }] });
      else {
        reversals.push(
          { of, rest, path: movedFrom, steps: [{ before: rest, after: null }] },
          { of, rest, path, steps: [{ before: null, after }], needs: movedFrom },
        );
      }
    }
    const restore = new Restore<(typeof reversals)[number]>(objects, this.buffers);
    const outcome = await restore.run(reversals, [], options);
    await this.change((files, rejections) => {
      for (const [{ of, rest, path }, done] of restore.applied) {
        const current = files.get(path);
        if (path === of.path && current?.after === of.after) {
          files.set(path, { ...current, after: rest, movedFrom: hunk && current.movedFrom });
        }
        for (const thread of threadsOf(of)) rejections.push({ id: randomUUID(), thread, path, step: done });
      }
    });
    return outcome;
  }

  rejections(thread: string): Rejection[] {
    return this.data.rejections.filter((each) => each.thread === thread);
  }

  booked(done: Rejection[]): Promise<void> {
    return this.change((_, rejections) => {
      for (const [index, each] of rejections.entries()) {
        if (done.some(({ id }) => id === each.id)) rejections[index] = { ...each, step: undefined };
      }
    });
  }

  told(heard: Rejection[]): Promise<void> {
    return this.change((_, rejections) => {
      const rest = rejections.filter(({ id }) => !heard.some((each) => each.id === id));
      rejections.splice(0, Infinity, ...rest);
    });
  }

  /** Applies the user's later edits to the reviewed version. Lines that the user rewrote count as reviewed. */
  private async rebase(old: Mark, now: Version): Promise<Version> {
    return revertStep(this.checkpoints.objects, old, now, keepMine).then(
      ({ version }) => version,
      () => now,
    );
  }

  /** Stores only the entries that `edit` changed, to keep those of other VS Code windows. Never rejects. */
  private change(
    edit: (files: Map<string, Mark>, rejections: Rejection[]) => Promise<void> | void,
  ): Promise<void> {
    const task = async () => {
      const old = await this.document.read();
      const [files, rejections] = [new Map(old.files.map((each) => [each.path, each])), [...old.rejections]];
      await edit(files, rejections);
      const pending = [...files.values()].filter(
        ({ before, after, movedFrom }) => movedFrom ?? before !== after,
      );
      const [mergeFiles, mergeRejections] = [
        difference(old.files, pending, ({ path }) => path),
        difference(old.rejections, rejections, ({ id }) => id),
      ];
      const shown = JSON.stringify(this.data.files);
      this.data =
        mergeFiles || mergeRejections
          ? await this.document.update((now) => ({
              files: mergeFiles?.(now.files) ?? now.files,
              rejections: mergeRejections?.(now.rejections) ?? now.rejections,
            }))
          : old;
      if (JSON.stringify(this.data.files) !== shown) this.didChange.fire();
    };
    return this.inOrder(task).catch((error: unknown) => {
      this.log.warn(`Could not update the review marks: ${errorMessage(error)}`);
    });
  }
}

/** Returns a function that applies the changes from `old` to `now` to another list. Undefined if none. */
function difference<T>(old: T[], now: T[], keyOf: (entry: T) => string): ((list: T[]) => T[]) | undefined {
  const [before, after] = [new Set(old), new Set(now)];
  const added = now.filter((entry) => !before.has(entry));
  const touched = new Set([...old.filter((entry) => !after.has(entry)), ...added].map(keyOf));
  if (touched.size === 0) return undefined;
  return (list) => [...list.filter((entry) => !touched.has(keyOf(entry))), ...added].slice(-MAX_MARKS);
}

function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}
