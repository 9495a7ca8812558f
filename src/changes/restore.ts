import path from "node:path";
import { errorCode, errorMessage } from "../base/errors";
import { isInside } from "../base/paths";
import { writingAsUser } from "./activeThreads";
import type { Buffers } from "./buffers";
import { readVersion, writeVersion } from "./disk";
import { markBoth } from "./merge";
import type { Objects } from "./objects";
import { revertStep } from "./revert";
import type { Comparison, Conflict, FileProblem, UndoOptions, UndoOutcome } from "./types";
import { contentOf, isFile, isFolder, modeOf, type Step, type Version } from "./version";
import { yieldIfDue } from "./yieldIfDue";

/** The steps to undo in one file, oldest first. */
export interface Reversal {
  path: string;
  steps: Step[];
  /** For a moved file, its other path. This file is removed only if that one could be restored. */
  needs?: string | undefined;
}

/** A planned write, from a file's current version to its restored one. */
interface Write<R> extends Step {
  path: string;
  /** The step that each reversal contributes to this write. */
  parts: [R, Step][];
}

const reasons: Record<string, string> = {
  EACCES: "permission was denied",
  EPERM: "permission was denied, or another program has it open",
  EBUSY: "another program has it open",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk is full",
  ENOTEMPTY: "a folder with other files has taken its place",
};
const explain = (error: unknown) => reasons[errorCode(error) ?? ""] ?? errorMessage(error);
const isReadOnly = (of: Version) => of !== null && isFile(of) && (modeOf(of) & 0o200) === 0;
const isListed = ({ before, after }: Step) => (contentOf(before) ?? contentOf(after)) !== undefined;

const MAX_OPEN_FILES = 16;

/** Each write waits for a disk sync, so neighbouring writes of one kind to plain files run in parallel. */
function inBatches<Each extends Step>(writes: Each[]): Each[][] {
  const alike = (a: Version, b: Version) => (a === null ? b === null : isFile(a) && isFile(b));
  const batches: Each[][] = [];
  for (const write of writes) {
    const last = batches.at(-1);
    const fits = ({ before, after }: Step) => alike(before, write.before) && alike(after, write.after);
    if (last && last.length < MAX_OPEN_FILES && last.every(fits)) last.push(write);
    else batches.push([write]);
  }
  return batches;
}

/** Plans a whole undo before it writes anything. Every version that it replaces stays in the store. */
export class Restore<R extends Reversal> {
  /** The step taken for each reversal that succeeded. */
  readonly applied: [R, Step][] = [];
  private readonly writes: Write<R>[] = [];
  private readonly conflicts: Conflict[] = [];
  private readonly failed: FileProblem[] = [];

  constructor(
    private readonly objects: Objects,
    private readonly buffers: Buffers,
  ) {}

  /** The reversals of one file are applied in the order given. */
  async run(reversals: R[], doubts: string[], options: UndoOptions): Promise<UndoOutcome> {
    const byFile = new Map<string, R[]>();
    for (const each of reversals) byFile.set(each.path, [...(byFile.get(each.path) ?? []), each]);
    for (const [file, ofFile] of byFile) {
      await yieldIfDue();
      await this.plan(file, ofFile, options).catch((error: unknown) =>
        this.failed.push({ path: file, reason: explain(error) }),
      );
    }
    const preview = this.preview();
    if (doubts.length > 0 && !options.confirmed) return { status: "needsConfirmation", doubts, preview };
    if (this.conflicts.length > 0 && !options.skipConflicts) {
      return { status: "conflict", conflicts: this.conflicts, cleanCount: preview.length };
    }

    const restored = await writingAsUser([...byFile.keys()], () => this.write());
    this.buffers.follow(restored);
    const failed = [...this.conflicts.map(({ path, reason }) => ({ path, reason })), ...this.failed];
    return failed.length > 0 ? { status: "partial", restored, failed } : { status: "done", restored };
  }

  private async plan(file: string, reversals: R[], { withMarkers }: UndoOptions): Promise<void> {
    const before = await readVersion(this.objects, file);
    const write: Write<R> = { path: file, before, after: before, parts: [] };
    for (const reversal of reversals) {
      const start = write.after;
      for (const step of reversal.steps.toReversed()) {
        const { version, conflict } = await revertStep(this.objects, step, write.after, markBoth("Restored"));
        const markable = version !== write.after;
        if (conflict && !(markable && withMarkers)) {
          const right = contentOf(markable ? version : step.before);
          this.conflicts.push({ path: file, reason: conflict, left: contentOf(before), right, markable });
          return;
        }
        write.after = version;
      }
      write.parts.push([reversal, { before: start, after: write.after }]);
    }
    const conflict = before === write.after ? undefined : await this.unsavedConflict(write);
    if (conflict && !(conflict.markable && withMarkers)) this.conflicts.push(conflict);
    else this.writes.push(write);
  }

  private async unsavedConflict({ path, before, after }: Write<R>): Promise<Conflict | undefined> {
    if (!this.buffers.isUnsaved(path)) return undefined;
    const left = contentOf(before);
    const hash = isFile(after) ? contentOf(after) : undefined;
    if (!hash) {
      return {
        path,
        reason: "it would be deleted, but has unsaved edits",
        left,
        right: undefined,
        markable: false,
      };
    }
    const marked = this.buffers.overlap(path, await this.objects.get(hash));
    if (marked === undefined) return undefined;
    const right = await this.objects.put(Buffer.from(marked));
    return { path, reason: "the same lines have unsaved edits", left, right, markable: true };
  }

  private preview(): Comparison[] {
    return this.writes
      .filter((write) => write.before !== write.after && isListed(write))
      .map(({ path, before, after }) => ({ path, left: contentOf(before), right: contentOf(after) }));
  }

  private async write(): Promise<string[]> {
    const restored: string[] = [];
    for (const batch of inBatches(this.inSafeOrder())) {
      await yieldIfDue();
      const attempts = batch.map(async (write) => ({ write, problem: await this.attempt(write) }));
      for (const { write, problem } of await Promise.all(attempts)) {
        if (problem) this.failed.push({ path: write.path, reason: problem });
        else this.applied.push(...write.parts);
        if (!problem && write.before !== write.after && isListed(write)) restored.push(write.path);
      }
    }
    return restored;
  }

  /** Returns why it failed, if it did. */
  private async attempt(write: Write<R>): Promise<string | undefined> {
    if (write.before === write.after) return undefined;
    try {
      await this.check(write);
      await writeVersion(this.objects, write.path, write.after);
      return undefined;
    } catch (error) {
      // It is no error if a folder cannot be removed, since it may hold other files by now.
      return isListed(write) || write.after !== null ? explain(error) : undefined;
    }
  }

  /** Restores files before it removes others, except for removals that must make room for a restored file. */
  private inSafeOrder(): Write<R>[] {
    const sorted = this.writes.toSorted((a, b) => a.path.length - b.path.length);
    const puts = sorted.filter(({ after }) => after !== null);
    const removals = sorted.filter(({ after }) => after === null).reverse();
    const replacedFolders = puts.filter(({ before, after }) => isFolder(before) && !isFolder(after));
    // On a case-insensitive disk, a file renamed only in case must be removed before its old name is
    // restored.
    const putNames = new Set(puts.map((put) => put.path.toLowerCase()));
    const inTheWay = (removal: Write<R>) =>
      putNames.has(removal.path.toLowerCase()) ||
      replacedFolders.some((put) => isInside(put.path, removal.path));
    return [...removals.filter(inTheWay), ...puts, ...removals.filter((removal) => !inTheWay(removal))];
  }

  private async check({ path: file, before, after, parts }: Write<R>): Promise<void> {
    const now = await readVersion(this.objects, file);
    if (now !== before && !(isFolder(now) && isFolder(after))) throw new Error("it changed just now");
    const [first] = parts[0] ?? [];
    if (isReadOnly(now) && !isReadOnly(first?.steps.at(-1)?.after ?? null)) {
      throw new Error("it is read-only");
    }
    const missing = [...this.failed, ...this.conflicts].find(({ path }) => path === first?.needs);
    if (after === null && missing) throw new Error(`it was moved from ${path.basename(missing.path)}`);
  }
}
