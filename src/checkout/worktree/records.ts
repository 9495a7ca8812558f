import * as z from "zod";
import { move } from "../../base/moves";
import { firstFormat, type Store, type StoredDocument } from "../../base/store";
import { isAlive, type Presence } from "../../changes";

const texts = z.array(z.string()).default([]);

const losses = z.object({ files: texts, fileCount: z.number(), commits: z.number() });
/** The work that exists only in a worktree. `files` has the first few. */
export type Losses = z.infer<typeof losses>;
export const isNothing = (work: Losses | undefined): boolean => work?.fileCount === 0 && work.commits === 0;

const state = z.enum(["planned", "making", "ready", "removing", "saved", "deleting"]);

const worktreeRecord = z.object({
  top: z.string(),
  /** The workspace folder's path within its repository, with forward slashes. */
  subfolder: z.string(),
  /** The branch that it began from, if not from the folder as it was. */
  startsFrom: z.string().optional(),
  /** The branch that keeps its work. The worktree stays detached, so the branch can be checked out anywhere. */
  branch: z.string().optional(),
  /** Only `ready` has files. `making`, `removing` and `deleting` last as long as `window` works on it. */
  state,
  /** The state that `making` began from, and goes back to if it fails. */
  was: state.optional(),
  /** The window that is working on it. If that has died, the next one finishes the work or takes it back. */
  window: z.string().optional(),
  usedAt: z.number(),
  setupDue: z.boolean().optional(),
  /** What it was made without. */
  remarks: texts,
  /** As of its removal. */
  losses: losses.optional(),
  /** A thread is moving in or out. The move counts as made once the thread's record says so. */
  move: z.object({ id: z.string(), thread: z.string(), into: z.boolean() }).optional(),
  /** What `window` is doing with the transfer that has this id. */
  transfer: z.object({ id: z.string(), kind: z.enum(["apply", "update", "undo"]) }).optional(),
});
export type WorktreeRecord = z.infer<typeof worktreeRecord>;

const threadRecord = z.object({
  /** By name. Unset while it works in the folder. */
  worktree: z.string().optional(),
  /** The worktrees that it has left. Codex lists a thread under the directory in which it began. */
  past: texts,
  /** Paths in Codex's record of its earlier turns have to make these. */
  moves: z.array(move).default([]),
  archived: z.boolean().optional(),
  /** Codex has deleted it, and this window is removing the rest. If that dies, the next one does. */
  deletedBy: z.string().optional(),
  /** What the model is to hear with the next message. */
  notes: texts,
});
export type ThreadPlace = z.infer<typeof threadRecord>;

const schema = z.object({
  worktrees: z.record(z.string(), worktreeRecord).default({}),
  /** By key, those that are or have been in a worktree. */
  threads: z.record(z.string(), threadRecord).default({}),
  /** The texts of a workspace's setup command that the user has allowed. */
  allowedSetups: texts,
});
type Values = z.infer<typeof schema>;

export const placeOf = ({ threads }: Values, key: string): ThreadPlace =>
  (threads[key] ??= { past: [], moves: [], notes: [] });

/** A folder's worktrees and the threads in them. It is one file, so that a single write moves a thread. */
export class Records {
  /** Called after each of this window's own changes. */
  changed: () => void = () => undefined;

  private constructor(
    private readonly document: StoredDocument<Values>,
    public value: Values,
  ) {}

  static async open(store: Store): Promise<Records> {
    const document = store.document("worktrees", firstFormat(schema));
    return new Records(document, await document.read());
  }

  /** One that has been deleted reads as planned, with no place. */
  get(name: string): WorktreeRecord {
    return this.value.worktrees[name] ?? { top: "", subfolder: "", state: "planned", usedAt: 0, remarks: [] };
  }

  threadsIn(worktree: string): string[] {
    return Object.entries(this.value.threads).flatMap(([key, place]) =>
      place.worktree === worktree ? key : [],
    );
  }

  /** Takes in what other windows have stored. */
  async refresh(): Promise<void> {
    this.value = await this.document.read();
  }

  /** `change` edits what is on disk now. Nothing holds unless it is stored, since a crash is mended by what is. */
  async update(change: (values: Values) => void): Promise<void> {
    this.value = await this.document.update((values) => (change(values), values));
    this.changed();
  }

  set(name: string, change: Partial<WorktreeRecord>): Promise<void> {
    return this.update(({ worktrees }) => Object.assign(worktrees[name] ?? {}, change));
  }

  /** Makes this window the one that works on a worktree. True if an earlier one has left its work unfinished. */
  async take(name: string, window: Presence): Promise<boolean> {
    await Promise.all([this.refresh(), window.announce()]);
    if (!this.value.worktrees[name]) throw new Error("The worktree has been deleted with its thread.");
    const holder = this.get(name).window;
    if (!holder || holder === window.id || !(await isAlive(holder))) {
      await this.update(({ worktrees: { [name]: record } }) => {
        if (record && record.window === holder) record.window = window.id;
      });
    }
    if (this.get(name).window !== window.id) {
      throw new Error("Another window is working on this worktree. Try again in a moment.");
    }
    return !!holder;
  }

  /** After a failure that has left a passing state behind, the worktree stays taken, so that the next task mends it. */
  async release(name: string): Promise<void> {
    if (["planned", "ready", "saved"].includes(this.get(name).state)) {
      await this.set(name, { window: undefined, transfer: undefined });
    }
  }
}
