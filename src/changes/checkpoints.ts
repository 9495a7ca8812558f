import path from "node:path";
import pLimit from "p-limit";
import * as z from "zod";
import type { Store, StoredDocument } from "../base/store";
import { Objects } from "./objects";
import { scan, type Snapshot } from "./scan";
import { loadTree, objectsOf, saveTree, type Tree } from "./tree";
import { yieldIfDue } from "./yieldIfDue";

const HOUR_MS = 60 * 60 * 1000;

export const defaultLimits = {
  /** The most that the checkpoint of one root may hold. */
  files: 50_000,
  bytes: 512 * 1024 * 1024,
  /** How long, and up to what size, older copies are kept for Undo. */
  historyMs: 30 * 24 * HOUR_MS,
  historyBytes: 1024 * 1024 * 1024,
  pruneEveryMs: HOUR_MS,
};
export type Limits = typeof defaultLimits;

const index = z.object({
  /** The id of each root's latest tree, so that a new VS Code window need not copy every file again. */
  trees: z.record(z.string(), z.string()),
  prunedAt: z.number(),
  /** Pruning may have deleted copies that turns recorded up to this time need. */
  expiredUpTo: z.number(),
});

/** Takes snapshots for all threads of a folder, and keeps their storage bounded. */
export class Checkpoints {
  readonly objects: Objects;
  expiredUpTo = 0;
  private readonly index: StoredDocument<z.infer<typeof index>>;
  private readonly latest = new Map<string, Tree>();
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly store: Store,
    private readonly limits: Limits,
  ) {
    this.objects = new Objects(store.child("objects").dir);
    this.index = store.document("index", {
      version: 1,
      schema: index,
      empty: () => ({ trees: {}, prunedAt: 0, expiredUpTo: 0 }),
    });
  }

  async refresh(): Promise<void> {
    this.expiredUpTo = (await this.index.read()).expiredUpTo;
  }

  /** Always starts a new scan, so that the snapshot holds every write made before the call. */
  snapshot(root: string): Promise<Snapshot> {
    return this.inOrder(async () => {
      const options = { objects: this.objects, storage: path.dirname(this.store.dir), limits: this.limits };
      const snapshot = await scan(root, this.latest.get(root) ?? (await this.storedTree(root)), options);
      this.latest.set(root, snapshot.tree);
      return snapshot;
    });
  }

  /** Writes snapshots to disk, and returns the id of each root's tree. */
  async save(snapshots: Map<string, Snapshot>): Promise<Record<string, string>> {
    const trees: Record<string, string> = {};
    for (const [root, { tree }] of snapshots) trees[root] = await saveTree(this.objects, tree);
    const stored = await this.index.read();
    if (Object.entries(trees).some(([root, id]) => stored.trees[root] !== id)) {
      await this.index.update((now) => ({ ...now, trees: { ...now.trees, ...trees } }));
    }
    return trees;
  }

  async pruneIfDue(): Promise<void> {
    const now = Date.now();
    const { trees, prunedAt } = await this.index.read();
    if (now - prunedAt < this.limits.pruneEveryMs) return;
    const stored = await Promise.all(Object.keys(trees).map((root) => this.storedTree(root)));
    const keep = new Set<string>();
    for (const tree of [...stored, ...this.latest.values()]) {
      for (const hash of tree ? objectsOf(tree) : []) {
        await yieldIfDue();
        // Also mark it as used: a later scan may replace this copy while a running turn still needs it.
        if (!keep.has(hash)) this.objects.touch(hash);
        keep.add(hash);
      }
    }
    const retention = { since: now - this.limits.historyMs, maxBytes: this.limits.historyBytes };
    const newest = await this.objects.prune(keep, retention);
    await this.index.update((old) => ({
      ...old,
      prunedAt: now,
      expiredUpTo: Math.max(old.expiredUpTo, newest),
    }));
    await this.refresh();
  }

  private async storedTree(root: string): Promise<Tree | undefined> {
    const id = (await this.index.read()).trees[root];
    return id ? loadTree(this.objects, id).catch(() => undefined) : undefined;
  }
}
