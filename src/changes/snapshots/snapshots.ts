import { existsSync } from "node:fs";
import path from "node:path";
import { ancestry, isInside } from "../../base/paths";
import { Tracker, type TrackerOptions } from "./tracker";
import { collectObjects, type Entry, entryAt, loadTree, saveTree } from "./tree";

/** The trackers of all the roots that a folder's threads work in. */
export class Snapshots {
  private readonly trackers = new Map<string, Tracker>();

  constructor(
    private readonly options: TrackerOptions,
    /** The id of each root's latest stored tree, so that a new window need not read every file again. */
    private readonly stored: () => ReadonlyMap<string, string>,
  ) {}

  has(root: string): boolean {
    return !!this.trackers.get(root)?.tree;
  }

  sizeOf(root: string): number {
    return this.trackers.get(root)?.size ?? 0;
  }

  /** Whether a scan passes over the file, or over a folder that holds it. */
  leavesOut(file: string): boolean {
    return this.entriesTo(file).some(({ leftOut }) => leftOut);
  }

  /** Whether the latest scan found the file, or a folder that holds it, to be ignored. */
  ignores(file: string): boolean {
    return this.entriesTo(file).some(({ leftOut, ignored }) => leftOut === "ignored" || ignored);
  }

  async of(root: string): Promise<Tracker> {
    const tracker = this.trackers.get(root) ?? (await this.restore(root, this.stored().get(root)));
    this.trackers.set(root, tracker);
    return tracker;
  }

  /** A tracker of its own, that starts from a stored tree. If that cannot be read, it has none. */
  async restore(root: string, id: string | undefined): Promise<Tracker> {
    const tree = id ? await loadTree(this.options.objects, id).catch(() => undefined) : undefined;
    return new Tracker(root, this.options, tree);
  }

  /** Stores the trees, and returns the id of each that could be stored. */
  async save(trackers: Iterable<Tracker> = this.trackers.values()): Promise<Record<string, string>> {
    const ids: Record<string, string> = {};
    for (const { root, tree } of trackers) {
      const id = tree && (await saveTree(this.options.objects, tree).catch(() => undefined));
      if (id) ids[root] = id;
    }
    return ids;
  }

  /** The objects that some stored trees need. */
  async neededBy(trees: [root: string, id: string][]): Promise<Set<string>> {
    const hashes = new Set<string>();
    for (const [root, id] of trees) {
      const { tree } = await this.restore(root, id);
      if (tree) collectObjects(tree, hashes);
    }
    return hashes;
  }

  /** The objects that the latest snapshots need. With `roots`, the snapshots of all others are given up. */
  async needed(roots?: string[]): Promise<Set<string>> {
    const hashes = new Set<string>();
    for (const root of new Set([...this.trackers.keys(), ...this.stored().keys()])) {
      if (roots ? roots.includes(root) : existsSync(root)) {
        const { tree } = this.trackers.get(root) ?? (await this.restore(root, this.stored().get(root)));
        if (tree) collectObjects(tree, hashes);
      } else this.trackers.delete(root);
    }
    return hashes;
  }

  private entriesTo(file: string): Entry[] {
    return [...this.trackers.values()].flatMap(({ root, tree }) =>
      ancestry(file).flatMap((each) =>
        tree && isInside(root, each) ? (entryAt(tree, path.relative(root, each)) ?? []) : [],
      ),
    );
  }
}
