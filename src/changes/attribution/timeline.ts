import { errorMessage } from "../../base/errors";
import { isInside } from "../../base/paths";
import type { Buffers } from "../buffers";
import type { Entry } from "../history/entries";
import type { DiskChange } from "../snapshots/changes";
import type { Scan } from "../snapshots/tracker";
import type { Storage } from "../storage";
import { type Claimed, entriesFor, entriesForMoves } from "./entries";
import type { Presence } from "./presence";
import { claimsOn, type Run, type ToolRun } from "./runs";
import { scanQueue } from "./scanQueue";

/** The thread whose tool a run is. */
export interface Owner {
  isWorking(): boolean;
  /** What is to be recorded in place of a change that has been put down to one of its runs, if anything. */
  amend(change: DiskChange, run: ToolRun): DiskChange | undefined;
}

interface Needs {
  folder: string;
  storage: Storage;
  presence: Presence;
  buffers: Buffers;
}

/** The open runs, oldest first. The whole process shares them, since a thread of one folder can write in the others. */
const open = new Map<Run, Timeline>();

/**
 * Scans whenever a run starts or ends. The same runs were therefore open for all of the time between two scans, and
 * what changed in that time is theirs.
 */
export class Timeline {
  /** By thread key. */
  readonly owners = new Map<string, Owner>();
  private scanning: string[] = [];
  /** Another window has written to the log since the last full scan. */
  private disturbed = false;
  private published = "";
  private disposed = false;

  constructor(private readonly needs: Needs) {
    needs.storage.log.onChange((news) => {
      this.disturbed ||= !!news?.fromElsewhere && news.entries.some(isWork);
    });
  }

  /** The roots that are being scanned, or that a tool can write to. */
  get rootsInUse(): string[] {
    return [this.needs.folder, ...this.scanning, ...this.tools.flatMap(({ roots }) => roots)];
  }

  /** The runs of all folders. */
  get runs(): Run[] {
    return [...open.keys()];
  }

  add(run: Run): void {
    open.set(run, this);
  }

  remove(run: Run): void {
    open.delete(run);
  }

  /**
   * Records what has changed where these runs can write, and then calls `change`, which starts, pauses or ends them.
   * Never rejects: what cannot be recorded becomes a warning on the turn.
   */
  boundary(runs: Run[], change?: () => void): Promise<void> {
    return scanQueue.now(async () => {
      const only = runs.every(({ paths }) => paths)
        ? runs.flatMap(({ paths }) => paths?.list ?? [])
        : undefined;
      const area = only ?? runs.flatMap((run) => (run.kind === "user" ? this.rootsInUse : run.roots));
      const touches = (root: string) => area.some((each) => isInside(root, each) || isInside(each, root));
      const scans = [...new Set(open.values())].map((timeline) => {
        const concerned = timeline.tools.filter((run) => run.writing || runs.includes(run));
        return { timeline, roots: [...new Set(concerned.flatMap(({ roots }) => roots))].filter(touches) };
      });
      await this.needs.storage.objects.using(async () => {
        const found: [Timeline, Entry[]][] = [];
        for (const { timeline, roots } of scans) {
          if (roots.length > 0) found.push([timeline, await timeline.scan(roots, only)]);
        }
        change?.();
        for (const [timeline, entries] of found) await timeline.publish(entries);
      });
    });
  }

  /** Brings the snapshots up to date outside any boundary, and notes the renames that others have made. */
  look(roots: string[], { only, ahead }: { only?: string[]; ahead?: boolean } = {}): Promise<void> {
    const task = () =>
      this.needs.storage.objects.using(async () => this.publish(await this.scan(roots, only)));
    if (this.disposed) return Promise.resolve();
    return ahead ? scanQueue.whenFree(task) : scanQueue.now(task);
  }

  /** Records changes that were worked out without a scan, in their place among the scans. */
  record(work: () => Promise<Claimed[]>): Promise<void> {
    const { storage, folder } = this.needs;
    return scanQueue.now(() =>
      storage.objects.using(async () =>
        this.publish(await entriesFor(storage.objects, folder, await work())),
      ),
    );
  }

  /** Adds entries to the log, together with what another window would need to know if this one died now. */
  async publish(entries: Entry[] = [], trees?: Record<string, string>): Promise<void> {
    const { storage, presence } = this.needs;
    const status = {
      kind: "window" as const,
      id: presence.id,
      busy: [...this.owners.values()].some((owner) => owner.isWorking()),
      trees: trees ?? (await storage.snapshots.save()),
      open: this.tools
        .filter(
          ({ kind, writing, background, reach }) =>
            kind === "patch" || (writing && !background && reach !== "nowhere"),
        )
        .map(({ turn, by, paths }) => ({ turn, by, paths: paths?.list })),
    };
    const text = JSON.stringify(status);
    const news = text === this.published ? entries : [...entries, status];
    this.published = text;
    await presence.announce();
    await storage.log.append(news);
  }

  /** Says at once that a turn has begun or ended, without waiting for a scan that is under way. */
  announce(entries: Entry[] = []): Promise<void> {
    const { storage, presence } = this.needs;
    return this.publish(entries, storage.log.history.windows.get(presence.id)?.trees ?? {});
  }

  /** Waits for the scans that are under way, and starts no more. */
  async dispose(): Promise<void> {
    this.disposed = true;
    await scanQueue.now(() => Promise.resolve());
  }

  private get tools(): ToolRun[] {
    return [...open].flatMap(([run, timeline]) => (timeline === this && run.kind !== "user" ? run : []));
  }

  private async scan(roots: string[], only: string[] | undefined): Promise<Entry[]> {
    const { storage, folder, buffers } = this.needs;
    const patches = this.tools.filter(({ kind }) => kind === "patch");
    const pinned = patches.flatMap(({ paths }) => paths?.list ?? []);
    const patchMoves = new Map(patches.flatMap(({ moves }) => [...(moves ?? [])]));
    const entries: Entry[][] = [];
    this.scanning = roots;
    await storage.log.refresh();
    for (const root of roots) {
      const tools = this.tools.filter((run) => run.roots.includes(root));
      const warn = (reason: string) => entries.push(tools.map(({ turn }) => ({ kind: "gap", turn, reason })));
      try {
        const tracker = await storage.snapshots.of(root);
        const scan = await tracker.scan({
          only,
          pinned,
          patchMoves,
          toRecord: () => this.tools.some(({ writing }) => writing),
        });
        // A root within this one reports its own files.
        const inner = roots.filter((each) => each !== root && isInside(root, each));
        const changes = scan.changes.filter(({ path }) => !inner.some((each) => isInside(each, path)));
        const { claimed, others } = await this.attribute({ ...scan, changes });
        buffers.follow(claimed.map(({ path }) => path));
        entries.push(
          entriesForMoves(storage.log.history, others),
          await entriesFor(storage.objects, folder, claimed),
        );
        if (tracker.overLimit) {
          warn(`${root} is too large to cover in full. Ignore more of it in .gitignore.`);
        }
      } catch (error) {
        warn(`No checkpoint of ${root} could be taken: ${errorMessage(error)}`);
      }
    }
    this.scanning = [];
    if (!only) this.disturbed = false;
    return entries
      .flat()
      .filter(
        (each) =>
          each.kind !== "gap" || !storage.log.history.turns.get(each.turn)?.gaps.includes(each.reason),
      );
  }

  private async attribute({ changes, git }: Scan) {
    const { storage, presence, buffers } = this.needs;
    const [claimed, others, missed]: [Claimed[], DiskChange[], string[]] = [[], [], []];
    if (changes.length === 0) return { claimed, others };
    await storage.log.refresh();
    const otherWindow = this.disturbed || (await presence.isBusyElsewhere(storage.log.history));
    const { runs } = this;
    const tools = runs.filter(({ kind }) => kind !== "user");
    for (const found of changes) {
      const signs = { otherWindow, git: git.changedAround(found.path) };
      const claims = claimsOn(found, runs, signs).filter(({ run }) => open.get(run) === this);
      if (claims.length === 0) others.push(found);
      // Codex may have written the file during the user's save, so it is still merged into the editor.
      if (claims.length === 0 && claimsOn(found, tools, signs).length > 0) missed.push(found.path);
      for (const { run, unsure } of claims) {
        const change = this.owners.get(run.thread)?.amend(found, run);
        if (change) claimed.push({ ...change, run, unsure, head: git.headOf(found.path) });
        else missed.push(found.path);
      }
    }
    buffers.follow(missed);
    return { claimed, others };
  }
}

const isWork = (entry: Entry) =>
  ["write", "undo", "redo"].includes(entry.kind) || (entry.kind === "window" && entry.busy);
