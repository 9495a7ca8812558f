import { randomUUID } from "node:crypto";
import path from "node:path";
import { Emitter } from "vscode-jsonrpc/node";
import * as z from "zod";
import { errorMessage } from "../base/errors";
import type { Log } from "../base/log";
import { Serial } from "../base/serial";
import type { Store, StoredDocument } from "../base/store";
import type { Buffers } from "./buffers";
import type { Checkpoints } from "./checkpoints";
import { commitOf, gitDirOf } from "./git";
import { applyEdits, type Hunk, isWithin, type MarkedText } from "./hunks";
import { diffLines, isWide, toBytes, toRawText } from "./lines";
import { keepMine } from "./merge";
import { pace } from "./pace";
import { Restore } from "./restore";
import { revertStep } from "./revert";
import { MAX_DIFF_BYTES } from "./summary";
import type { UndoOptions, UndoOutcome } from "./types";
import { contentOf, isFile, makeVersion, modeOf, type Step, step, type Version } from "./version";

/** What is unreviewed in a file is the way from `before` to `after`. */
const mark = step.extend({
  path: z.string(),
  thread: z.string(),
  at: z.number(),
  gitDir: z.string().optional(),
  commit: z.string().optional(),
});
export type Mark = z.infer<typeof mark>;

/** Changes that the user undid in the editor, until the thread's model has heard of it. */
const rejection = z.object({ id: z.string(), thread: z.string(), path: z.string() });
type Rejection = z.infer<typeof rejection>;

const stored = z.object({ files: z.array(mark), rejections: z.array(rejection) });
type Stored = z.infer<typeof stored>;
type FileStep = Step & { path: string };

const MAX_MARKS = 1000;

/** The changes in a folder that the user has neither kept nor undone. */
export class Marks {
  private data: Stored = { files: [], rejections: [] };
  private readonly document: StoredDocument<Stored>;
  private readonly serial = new Serial();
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

  /** Reads the stored marks, and drops those that a commit, a branch switch or pruning has overtaken. */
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
        await pace();
        if (![before, after].every((each) => each === null || isFile(each))) continue;
        const gitDir = gitDirs(path.dirname(file));
        const commit = gitDir && commits(gitDir);
        const old = files.get(file);
        const reviewed = old && old.commit === commit ? await this.rebase(old, before) : before;
        files.set(file, { path: file, before: reviewed, after, thread, at: Date.now(), gitDir, commit });
      }
    });
  }

  userChanged(steps: FileStep[]): Promise<void> {
    return this.change(async (files) => {
      for (const { path, after } of steps) {
        const old = files.get(path);
        if (old) files.set(path, { ...old, before: await this.rebase(old, after), after });
      }
    });
  }

  /** Undefined for a file that has no lines to mark. */
  async text(of: Mark, decode: (bytes: Buffer) => PromiseLike<string>): Promise<MarkedText | undefined> {
    const sides = await this.sides(of);
    if (!sides) return undefined;
    const [before, after] = await Promise.all([decode(toBytes(sides.before)), decode(toBytes(sides.after))]);
    return { before, after, edits: sides.edits };
  }

  /** With a hunk, `marks` is its file alone. */
  keep(marks: readonly Mark[], hunk?: Hunk): Promise<void> {
    return this.change(async (files) => {
      for (const each of marks.filter((shown) => files.get(shown.path)?.after === shown.after)) {
        const current = files.get(each.path) ?? each;
        const before = hunk ? await this.partly(current, hunk, "all but") : each.after;
        files.set(each.path, { ...current, before });
      }
    });
  }

  async undo(marks: readonly Mark[], hunk?: Hunk, options: UndoOptions = {}): Promise<UndoOutcome> {
    const reversals = [];
    for (const each of marks) {
      const before = hunk ? await this.partly(each, hunk, "only") : each.before;
      reversals.push({ ...each, steps: [{ before, after: each.after }], rest: before });
    }
    const restore = new Restore<(typeof reversals)[number]>(this.checkpoints.objects, this.buffers);
    const outcome = await restore.run(reversals, [], options);
    await this.change((files, rejections) => {
      for (const [{ path, thread, after, rest }] of restore.applied) {
        const current = files.get(path);
        if (current?.after === after) files.set(path, { ...current, after: rest });
        rejections.push({ id: randomUUID(), thread, path });
      }
    });
    return outcome;
  }

  rejections(thread: string): Rejection[] {
    return this.data.rejections.filter((each) => each.thread === thread);
  }

  told(heard: Rejection[]): Promise<void> {
    return this.change((_, rejections) => {
      const rest = rejections.filter(({ id }) => !heard.some((each) => each.id === id));
      rejections.splice(0, Infinity, ...rest);
    });
  }

  /** The reviewed side, with what the user has since made of the file. Lines that the user rewrote count as seen. */
  private async rebase(old: Mark, now: Version): Promise<Version> {
    return revertStep(this.checkpoints.objects, old, now, keepMine).then(
      ({ version }) => version,
      () => now,
    );
  }

  /** The file as Codex left it, with only one hunk taken back, or all but that one. */
  private async partly(of: Mark, hunk: Hunk, which: "only" | "all but"): Promise<Version> {
    const sides = await this.sides(of);
    if (!sides || of.after === null) return which === "only" ? of.before : of.after;
    const { before, after, edits } = sides;
    const chosen = new Set(edits.filter((edit) => isWithin(edit, hunk.key) === (which === "only")));
    if (chosen.size === 0) return of.after;
    if (chosen.size === edits.length) return of.before;
    const lines = applyEdits(after.lines, before.lines, edits, (edit) => chosen.has(edit));
    return makeVersion(
      modeOf(of.after),
      await this.checkpoints.objects.put(toBytes({ bom: after.bom, lines })),
    );
  }

  private async sides({ before: old, after: now }: Mark) {
    const read = async (of: Version) => {
      const hash = contentOf(of);
      const bytes = hash ? await this.checkpoints.objects.get(hash) : Buffer.alloc(0);
      return bytes.length > MAX_DIFF_BYTES ? undefined : toRawText(bytes);
    };
    const [before, after] = await Promise.all([read(old), read(now)]);
    if (!before || !after || (old !== null && isWide(before) !== isWide(after))) return undefined;
    return { before, after, edits: diffLines(after.lines, before.lines) };
  }

  /** Stores only the entries that `edit` changed, so that those of another window are kept. Never rejects. */
  private change(
    edit: (files: Map<string, Mark>, rejections: Rejection[]) => Promise<void> | void,
  ): Promise<void> {
    const task = async () => {
      const old = await this.document.read();
      const [files, rejections] = [new Map(old.files.map((each) => [each.path, each])), [...old.rejections]];
      await edit(files, rejections);
      const pending = [...files.values()].filter(({ before, after }) => before !== after);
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
    return this.serial.run(task).catch((error: unknown) => {
      this.log.warn(`Could not update the review marks: ${errorMessage(error)}`);
    });
  }
}

/** What changed from one list to another, as a function that does the same to a third. */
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
