import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import type { Store, StoredDocument } from "../../base/store";
import {
  digest,
  inverse,
  isFolder,
  makeVersion,
  MAX_TRACKED_BYTES,
  Objects,
  readVersion,
  revertStep,
  statsAt,
  type Step,
  step,
  type Version,
  version,
  yieldIfDue,
} from "../../changes";

const KEPT_TRANSFERS = 20;

/** A checkout at one moment: each repository's commit by prefix, and the files that are otherwise than in that commit. */
const state = z.object({
  commits: z.record(z.string(), z.string()),
  files: z.array(z.tuple([z.string(), version])),
});

const sides = ["worktree", "folder"] as const;
export type Side = (typeof sides)[number];

const transfer = z.object({
  id: z.string(),
  from: z.enum(sides),
  at: z.number(),
  /** What each file did to each side's base. It `stands` while the base has that step. */
  files: z.array(
    z.object({
      name: z.string(),
      /** The name that the receiving side has given it since. */
      renamed: z.string().optional(),
      worktree: step,
      folder: step,
      written: z.boolean(),
      stands: z.boolean(),
    }),
  ),
});
export type Transfer = z.infer<typeof transfer>;
export type TransferredFile = Transfer["files"][number];

const schema = z.object({ worktree: state, folder: state, transfers: z.array(transfer) }).nullable();
type Stored = NonNullable<z.infer<typeof schema>>;

export interface State {
  commits: Record<string, string>;
  files: Map<string, Version>;
}

/**
 * What a worktree and its folder last had in common, which is the third side of every merge between them. Each has a
 * base of its own, since a worktree may begin from another branch.
 */
export class Base {
  readonly worktree: State;
  readonly folder: State;
  /** Oldest first. */
  transfers: Transfer[];

  private constructor(
    private readonly document: StoredDocument<Stored | null>,
    readonly objects: Objects,
    stored: Stored,
  ) {
    this.worktree = { commits: stored.worktree.commits, files: new Map(stored.worktree.files) };
    this.folder = { commits: stored.folder.commits, files: new Map(stored.folder.files) };
    this.transfers = stored.transfers;
  }

  /** Undefined for a worktree that has never been whole. */
  static async read(data: Store): Promise<Base | undefined> {
    const stored = await documentIn(data).read();
    return stored ? new Base(documentIn(data), objectsIn(data), stored) : undefined;
  }

  static begin(data: Store, commits: Record<Side, State["commits"]>): Base {
    const empty = (side: Side) => ({ commits: commits[side], files: [] });
    return new Base(documentIn(data), objectsIn(data), {
      worktree: empty("worktree"),
      folder: empty("folder"),
      transfers: [],
    });
  }

  /** What is at a name now. A file that is too large to merge gets a version, but no copy. */
  async versionAt(top: string, name: string, { copy = true } = {}): Promise<Version> {
    await yieldIfDue();
    const file = path.join(top, name);
    const stats = statsAt(file);
    if (!stats?.isFile() || stats.size <= MAX_TRACKED_BYTES) {
      return readVersion(copy ? this.objects : { put: digest }, file);
    }
    const hash = createHash("sha256");
    await pipeline(createReadStream(file), hash);
    return makeVersion(stats.mode, hash.digest("hex"));
  }

  /** The same, with nothing for a folder. */
  async fileAt(top: string, name: string): Promise<Version> {
    const version = await this.versionAt(top, name);
    return isFolder(version) ? null : version;
  }

  /** What a step makes of a version that may not be the one that it began from. Where they clash, the step wins. */
  async carry(change: Step, onto: Version): Promise<Version> {
    const { version, conflict } = await revertStep(
      this.objects,
      inverse(change),
      onto,
      (_, theirs) => theirs,
    );
    const result = conflict && version === onto ? change.after : version;
    return isFolder(result) ? null : result;
  }

  /** Adds a transferred file to both bases, or takes it out again, also from under later transfers. */
  async setStanding(file: TransferredFile, stands: boolean): Promise<void> {
    if (file.stands === stands) return;
    for (const side of sides) {
      const { files } = this[side];
      const change = stands ? file[side] : inverse(file[side]);
      const now = files.get(file.name);
      files.set(file.name, await this.carry(change, now === undefined ? change.before : now));
    }
    file.stands = stands;
  }

  async save(): Promise<void> {
    const stored = (side: Side) => ({ commits: this[side].commits, files: [...this[side].files] });
    const transfers = this.transfers.slice(-KEPT_TRANSFERS);
    await this.document.update(() => ({ worktree: stored("worktree"), folder: stored("folder"), transfers }));
  }
}

const documentIn = (data: Store) => data.document("base", { version: 1, schema, empty: () => null });

/** They go with the worktree, so none is ever swept. */
const objectsIn = (data: Store) =>
  new Objects(data.child("objects").dir, { maxBytes: Infinity, needed: () => Promise.resolve(undefined) });
