import { errorMessage } from "../../base/errors";
import { isInside } from "../../base/paths";
import type { Buffers } from "../buffers";
import type { Entry } from "../history/entries";
import type { DiskChange } from "../snapshots/changes";
import type { Scan } from "../snapshots/tracker";
import type { Storage } from "../storage";
import { type Claimed, entriesFor, entriesForMoves } from "./entries";
import { FilesInUse } from "./filesInUse";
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
  /** The roots whose latest scan failed, so that their next reaches back past a boundary. */
  private readonly missed = new Set<string>();
  private readonly inUse = new FilesInUse();
  private trees: Record<string, string> = {};
  private announced = "";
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
    this.inUse.ended(run);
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
        // A user's write has to be seen before a tool that is held now begins to write.
        const concerned = timeline.tools.filter(
          (run) => run.writing || runs.includes(run) || runs[0]?.kind === "user",
        );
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
  async announce(entries: Entry[] = []): Promise<void> {
    const { storage, presence } = this.needs;
    const canWrite = ({ kind, writing, background, reach }: ToolRun) =>
      kind === "patch" || (writing && !background && reach !== "nowhere");
    const status = {
      kind: "window" as const,
      id: presence.id,
      busy: [...this.owners.values()].some((owner) => owner.isWorking()),
      trees: this.trees,
      open: this.tools.filter(canWrite).map(({ turn, by, paths }) => ({ turn, by, paths: paths?.list })),
    };
    const text = JSON.stringify(status);
    const news = text === this.announced ? entries : [...entries, status];
    this.announced = text;
    await presence.announce();
    await storage.log.append(news);
  }

  /** Waits for the scans that are under way, and starts no more. */
  async dispose(): Promise<void> {
    this.disposed = true;
    await scanQueue.now(() => Promise.resolve());
  }

  /** The changes and the snapshots that follow them go into one line of the log, so a crash cannot part them. */
  private async publish(entries: Entry[]): Promise<void> {
    this.trees = await this.needs.storage.snapshots.save();
    await this.announce(entries);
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
    const found = new Map<string, DiskChange[]>();
    this.scanning = roots;
    await storage.log.refresh();
    for (const root of roots) {
      const tools = this.tools.filter((run) => run.roots.includes(root));
      const warn = (reason: string) => entries.push(tools.map(({ turn }) => ({ kind: "gap", turn, reason })));
      try {
        const tracker = await storage.snapshots.of(root);
        const previous = tracker.tree?.id;
        const scan = await tracker.scan({
          only,
          pinned,
          patchMoves,
          toRecord: () => this.tools.some(({ writing }) => writing),
        });
        // A root within this one reports its own files.
        const inner = roots.filter((each) => each !== root && isInside(root, each));
        const changes = scan.changes.filter(({ path }) => !inner.some((each) => isInside(each, path)));
        const { claimed, others } = await this.attribute(root, { ...scan, changes });
        if (!only) this.missed.delete(root);
        found.set(root, changes);
        buffers.follow(claimed.map(({ path }) => path));
        entries.push(
          entriesForMoves(storage.log.history, others, previous),
          await entriesFor(storage.objects, folder, claimed),
        );
        if (tracker.overLimit) {
          warn(`${root} is too large to cover in full. Ignore more of it in .gitignore.`);
        }
      } catch (error) {
        this.missed.add(root);
        warn(`No checkpoint of ${root} could be taken: ${errorMessage(error)}`);
      }
    }
    this.scanning = [];
    if (!only) {
      this.disturbed = false;
      this.inUse.scanned(found, this.runs);
    }
    return entries
      .flat()
      .filter(
        (each) =>
          each.kind !== "gap" || !storage.log.history.turns.get(each.turn)?.gaps.includes(each.reason),
      );
  }

  private async attribute(root: string, { changes, git }: Scan) {
    const { storage, presence, buffers } = this.needs;
    const [claimed, others, unrecorded]: [Claimed[], DiskChange[], string[]] = [[], [], []];
    if (changes.length === 0) return { claimed, others };
    await storage.log.refresh();
    const otherWindow = this.disturbed || (await presence.isBusyElsewhere(storage.log.history));
    const { runs } = this;
    const tools = runs.filter(({ kind }) => kind !== "user");
    for (const found of changes) {
      const signs = {
        otherWindow,
        missedScan: this.missed.has(root),
        inUse: this.inUse.has(root, found.path),
        git: git.changedAround(found.path),
      };
      const claims = claimsOn(found, runs, signs).filter(({ run }) => open.get(run) === this);
      const isLogged =
        found.from && runs.some((run) => run.kind === "user" && run.logged && run.paths?.explain(found));
      if (claims.length === 0 && !isLogged) others.push(found);
      // Codex may have written the file during the user's save, so it is still merged into the editor.
      if (claims.length === 0 && claimsOn(found, tools, signs).length > 0) unrecorded.push(found.path);
      for (const { run, unsure } of claims) {
        const change = this.owners.get(run.thread)?.amend(found, run);
        if (change) claimed.push({ ...change, run, unsure, head: git.headOf(found.path) });
        else unrecorded.push(found.path);
      }
    }
    buffers.follow(unrecorded);
    return { claimed, others };
  }
}

const isWork = (entry: Entry) =>
  ["write", "undo", "redo"].includes(entry.kind) || (entry.kind === "window" && entry.busy);
