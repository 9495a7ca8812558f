import path from "node:path";
import { statOf } from "../base/files";
import { isInside } from "../base/paths";
import type { Period } from "./activity";
import type { Checkpoints } from "./checkpoints";
import { readVersion } from "./disk";
import { EMPTY_HASH } from "./objects";
import type { Content, Original } from "./patches";
import { PatchQueue } from "./patchQueue";
import { lagOf, type Snapshot } from "./scan";
import { type Difference, differences, type Entry, entryAt, type LeftOut } from "./tree";
import { contentOf, isFolder, makeVersion, type Step, type Version } from "./version";
import { yieldIfDue } from "./yieldIfDue";

/** A change on disk and the period in which it happened. Who made it is decided later. */
export interface Change extends Step, Period {
  path: string;
  leftOut?: LeftOut;
}

/** Finds what has changed under some root folders since the previous call of `next`. */
export class ChangeDetector {
  readonly patches = new PatchQueue();
  /** The last known version of each file that a patch names. These are read even if scans leave them out. */
  private readonly pinned = new Map<string, Version>();
  /** Ignored files created since the first snapshot. They have no old content to lose, so are not reported. */
  private readonly newcomers = new Set<string>();
  /** When the latest change that we have seen of each file was made. */
  private readonly changedAt = new Map<string, number>();

  constructor(
    private readonly checkpoints: Checkpoints,
    readonly snapshots = new Map<string, Snapshot>(),
  ) {}

  async add(root: string): Promise<void> {
    if (!this.snapshots.has(root)) this.snapshots.set(root, await this.checkpoints.snapshot(root));
  }

  /** The innermost root that holds a file. */
  rootOf(file: string): string | undefined {
    return [...this.snapshots.keys()]
      .filter((root) => isInside(root, file))
      .sort((a, b) => b.length - a.length)[0];
  }

  /** Scans again and returns the changes. Those of one file come oldest first. */
  async next(): Promise<Change[]> {
    const scans = [];
    for (const [root, old] of this.snapshots) {
      scans.push({ root, old, now: await this.checkpoints.snapshot(root) });
    }
    const since = Math.min(...scans.map(({ old }) => old.at));
    const changes = await this.pinnedChanges(since);
    for (const { root, old, now } of scans) {
      for (const difference of differences(root, old.tree, now.tree, statOf(root)?.ctimeMs)) {
        await yieldIfDue();
        const elsewhere = this.pinned.has(difference.path) || this.rootOf(difference.path) !== root;
        if (elsewhere || (difference.leftOut && this.newcomers.has(difference.path))) continue;
        if (difference.isNewlyIgnored) this.newcomers.add(difference.path);
        else changes.push({ ...difference, ...periodOf(difference, old.at) });
      }
      this.snapshots.set(root, now);
    }
    for (const { path: file, after, from } of changes) {
      // An empty file may be half written and still have the previous write's timestamp, so use the clock.
      this.changedAt.set(file, contentOf(after) === EMPTY_HASH ? Date.now() : from);
    }
    for (const [file, version] of this.pinned) if (this.scanned(file) === version) this.pinned.delete(file);
    return changes;
  }

  private async pinnedChanges(since: number): Promise<Change[]> {
    const { objects } = this.checkpoints;
    const changes: Change[] = [];
    const advance = (file: string, after: Version, period: Period) => {
      const before = this.known(file);
      if (before !== undefined && before !== after) changes.push({ path: file, before, after, ...period });
      this.pinned.set(file, after);
    };

    const landedAt = new Map<string, number>();
    for await (const original of this.patches.drain()) {
      const { path: file, content, ctime, landed, at } = original;
      if (!this.rootOf(file)) continue;
      if (landed) landedAt.set(file, at);
      // A scan can see a patch's result before Codex announces the patch. Recording the old content after
      // that would look as if the user had reverted the file.
      if (this.known(file) !== undefined && this.hasChangedSince(file, at)) continue;
      const version = content && (await this.versionFound(original, content));
      if (version !== undefined) {
        const from = ctime !== undefined && ctime >= since - lagOf(ctime) ? ctime : since;
        advance(file, version, { from, to: Math.min(at - 1, ctime ? ctime + lagOf(ctime) : at) });
      } else if (this.known(file) === undefined && this.entryOf(file)?.leftOut !== "large") {
        // The scan reports a large file by itself, and only if it really changes.
        changes.push({
          path: file,
          before: null,
          after: null,
          leftOut: "unreadable",
          from: at,
          to: Date.now(),
        });
      }
    }
    for (const file of this.pinned.keys()) {
      await yieldIfDue();
      const after = await readVersion(objects, file).catch(() => undefined);
      const ctime = after === undefined ? Infinity : (statOf(file)?.ctimeMs ?? Infinity);
      const { from, to } = periodOf({ after: after ?? null, ctime }, since);
      const period = { from, to: Math.max(to, landedAt.get(file) ?? 0) };
      if (after !== undefined) advance(file, after, period);
      else changes.push({ path: file, before: null, after: null, leftOut: "unreadable", ...period });
    }
    return changes;
  }

  private async versionFound(
    { path: file, writtenAt }: Original,
    content: Content,
  ): Promise<Version | undefined> {
    const store = async ({ mode, bytes }: Content) =>
      makeVersion(mode, await this.checkpoints.objects.put(bytes));
    const version = await store(content);
    if (writtenAt === undefined || version === this.known(file)) return version;
    const earlier = await this.patches.withoutLater(file, content, writtenAt);
    return earlier && store(earlier);
  }

  private hasChangedSince(file: string, at: number): boolean {
    const changedAt = this.changedAt.get(file);
    return changedAt !== undefined && changedAt >= at - lagOf(changedAt);
  }

  /** The last known version of a file. Undefined if scans leave it out and it is not pinned. */
  private known(file: string): Version | undefined {
    return this.pinned.has(file) ? this.pinned.get(file) : this.scanned(file);
  }

  private scanned(file: string): Version | undefined {
    const entry = this.entryOf(file);
    return entry?.leftOut ? undefined : (entry?.version ?? null);
  }

  private entryOf(file: string): Entry | undefined {
    const root = this.rootOf(file) ?? "";
    const tree = this.snapshots.get(root)?.tree;
    return tree && entryAt(tree, path.relative(root, file));
  }
}

/** When a change happened. A file's ctime is exact, but a deletion or a moved folder gives only a range. */
function periodOf(
  { after, ctime, leftOut }: Pick<Difference, "after" | "ctime" | "leftOut">,
  since: number,
): Period {
  const now = Date.now();
  const lag = lagOf(ctime);
  if (ctime < since - lag || ctime > now + lag) return { from: since, to: now };
  const exact = (after !== null || leftOut !== undefined) && !isFolder(after);
  return { from: exact ? ctime : since, to: Math.min(ctime + lag, now) };
}
