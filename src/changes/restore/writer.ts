import { randomUUID } from "node:crypto";
import { rm, rmdir } from "node:fs/promises";
import path from "node:path";
import { statOf } from "../../base/files";
import { isInside } from "../../base/paths";
import { isAlive } from "../attribution/presence";
import { changesDisk, type Entry, type FileStep, type Intent, isListed } from "../history/entries";
import { isAbsent } from "../history/reconcile";
import { move, readVersion, statsAt, writeVersion } from "../snapshots/disk";
import { contentOf, inverse, isFile, isFolder, modeOf, type Step, type Version } from "../snapshots/version";
import { yieldIfDue } from "../snapshots/yieldIfDue";
import type { Storage } from "../storage";
import type { FileProblem } from "../types";
import { explain, type Plan, type Write } from "./plan";

const MAX_OPEN_FILES = 16;

const isReadOnly = (of: Version) => of !== null && isFile(of) && (modeOf(of) & 0o200) === 0;

const entriesOf = ({ entries, written }: Intent["writes"][number]): Entry[] =>
  written ? [written] : entries;

/** Its name follows from the intent, so that whoever finds that unfinished can remove it. */
const partialOf = ({ id, writes }: Intent, position: number) =>
  path.join(path.dirname(writes[position]?.path ?? ""), `.codex-threads-${id}-${position}`);

/** Carries out a plan, and logs what it is about to do and what it has done. */
export class Writer {
  readonly restored = new Set<string>();
  readonly failed: FileProblem[] = [];

  constructor(
    private readonly storage: Storage,
    private readonly windowId: string,
    private readonly plan: Plan,
  ) {}

  async run(): Promise<void> {
    const { log } = this.storage;
    for (const stage of this.plan.stages) {
      const writes = inSafeOrder(stage);
      const intent: Intent = { kind: "intent", id: randomUUID(), window: this.windowId, writes };
      await log.append([intent], { durable: true });
      const done = new Set<Write>();
      let position = 0;
      for (const batch of inBatches(writes)) {
        await yieldIfDue();
        await Promise.all(
          batch.map(
            async (write) => (await this.attempt(write, partialOf(intent, position++))) && done.add(write),
          ),
        );
      }
      const entries = stage.filter((write) => done.has(write)).flatMap(entriesOf);
      await log.append([...entries, { kind: "settled", intent: intent.id }]);
    }
  }

  private async attempt(write: Write, partial: string): Promise<boolean> {
    const { path: file, from, after } = write;
    if (!changesDisk(write)) return true;
    try {
      if (from) await move(from, file);
      else {
        const old = statOf(file);
        await this.check(write);
        await writeVersion(this.storage.objects, file, after, partial, old);
      }
    } catch (error) {
      this.plan.unrestored.add(contentOf(after));
      // It is no error if a folder cannot be removed, since it may hold other files by now.
      if (isListed(write) || after !== null) {
        this.failed.push({ path: from ?? file, reason: explain(error) });
      }
      return false;
    }
    if (from) this.restored.delete(from);
    if (isListed(write)) this.restored.add(file);
    return true;
  }

  private async check({ path: file, before, after, expected }: Write): Promise<void> {
    const now = await readVersion(this.storage.objects, file);
    if (now !== before && !(isFolder(now) && isFolder(after))) throw new Error("it changed just now");
    if (isReadOnly(now) && !isReadOnly(expected)) throw new Error("it is read-only");
    if (after === null && contentOf(now) && this.plan.unrestored.has(contentOf(now))) {
      throw new Error("it is the only copy of a file that could not be restored");
    }
  }
}

/** Folders come and go only along with files, so no later undo or merge would remove one of these. */
const goesIfEmpty = (write: Intent["writes"][number]) =>
  changesDisk(write) && !isListed(write) && (write.after === null || !!write.written);

/** Logs as much of each undo or redo as had reached the disk when its window died, and removes its temporary files. */
export async function settleOrphans({ log, objects }: Storage): Promise<void> {
  const cameTrue = async ({ from, path: file, ...step }: FileStep) => {
    if (from) return from === file || (!statsAt(from) && !!statsAt(file));
    return step.before === step.after || isAbsent(objects, inverse(step), await readVersion(objects, file));
  };
  for (const intent of log.history.intents.values()) {
    if (await isAlive(intent.window)) continue;
    for (const position of intent.writes.keys()) {
      await rm(partialOf(intent, position), { force: true }).catch(() => undefined);
    }
    const folders = intent.writes.filter(goesIfEmpty).map((write) => write.path);
    for (const folder of folders.sort().reverse()) await rmdir(folder).catch(() => undefined);
    const done = [];
    for (const write of intent.writes) if (await cameTrue(write).catch(() => false)) done.push(write);
    const entries = [...done.flatMap(entriesOf), { kind: "settled" as const, intent: intent.id }];
    await log.append(({ intents }) => (intents.has(intent.id) ? entries : []));
  }
}

/** Restores files before it removes others, except for removals that must make room for a restored file. */
function inSafeOrder(writes: Write[]): Write[] {
  const sorted = writes.toSorted((a, b) => a.path.length - b.path.length);
  const puts = sorted.filter(({ after }) => after !== null);
  const removals = sorted.filter(({ after }) => after === null).reverse();
  const replacedFolders = puts.filter(({ before, after }) => isFolder(before) && !isFolder(after));
  // On a case-insensitive disk, a file renamed only in case must be removed before its old name is restored.
  const putNames = new Set(puts.map((put) => put.path.toLowerCase()));
  const inTheWay = (removal: Write) =>
    putNames.has(removal.path.toLowerCase()) ||
    replacedFolders.some((put) => isInside(put.path, removal.path));
  return [...removals.filter(inTheWay), ...puts, ...removals.filter((removal) => !inTheWay(removal))];
}

/** Each write waits for a disk sync, so neighbouring writes of one kind to plain files run in parallel. */
function inBatches(writes: Write[]): Write[][] {
  const alike = (a: Version, b: Version) => (a === null ? b === null : isFile(a) && isFile(b));
  const batches: Write[][] = [];
  for (const write of writes) {
    const last = batches.at(-1);
    const fits = ({ before, after }: Step) => alike(before, write.before) && alike(after, write.after);
    if (last && last.length < MAX_OPEN_FILES && last.every(fits)) last.push(write);
    else batches.push([write]);
  }
  return batches;
}
