import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { Emitter } from "vscode-jsonrpc/node";
import { Updates } from "../base/updates";
import { ownGitDir, topOf } from "../git/gitDir";
import { Settler } from "./commit/settle";
import type { Hunk, MarkedText } from "./diff/hunks";
import { toBytes } from "./diff/lines";
import { editsOf } from "./history/files";
import { type Change, isCommitted } from "./history/history";
import { type Mark, Marker, unreviewedStep } from "./history/marks";
import { sharesOf, takeBack } from "./history/revert";
import { sidesOf, withoutHunks } from "./history/sides";
import type { Restorer } from "./restore/restorer";
import { markTargets } from "./restore/targets";
import { readVersion, statsAt } from "./snapshots/disk";
import type { Version } from "./snapshots/version";
import type { Storage } from "./storage";
import type { UndoOptions, UndoOutcome } from "./types";

const AFFECTING = new Set(["turn", "write", "undo", "redo", "keep", "moved"]);

/** The changes in a folder that the user has neither kept nor undone. They follow the log, and act by adding to it. */
export class Marks {
  /** Without those of a worktree that is not on disk. They wait in the log until it is back. */
  files: readonly Mark[] = [];
  /** The Git directories in which a commit may settle some change, reviewed or not. */
  gitDirs: readonly string[] = [];
  private readonly didChange = new Emitter<void>();
  readonly onChange = this.didChange.event;
  private inLog: readonly Mark[] = [];
  private readonly marker: Marker;
  private readonly settler: Settler;
  private readonly settling = pLimit(1);
  private readonly updates = new Updates(() => this.update());

  constructor(
    private readonly storage: Storage,
    private readonly restorer: Restorer,
    private readonly isAway: (file: string) => boolean,
  ) {
    this.marker = new Marker(storage.objects);
    this.settler = new Settler(storage.objects, isAway);
    storage.log.onChange((news) => {
      const affects = news?.entries.some(({ kind }) => AFFECTING.has(kind)) ?? true;
      if (affects) this.updates.request();
    });
  }

  /** The stored versions that only the marks need. */
  get derived(): Version[] {
    return this.marker.derived;
  }

  /** Resolves once `files` shows all that is in the log. */
  settled(): Promise<void> {
    return this.updates.settled();
  }

  /** A worktree may have come or gone. */
  hideAway(): void {
    const files = this.inLog.filter(({ path }) => !this.isAway(path));
    if (files.length === this.files.length && files.every((mark, at) => mark === this.files[at])) return;
    this.files = files;
    this.didChange.fire();
    // Its Git directory has come or gone with it.
    this.updates.request();
  }

  async read(): Promise<void> {
    this.hideAway();
    await this.restorer.exclusive(() => this.restorer.catchUp([]));
    await this.settled();
  }

  /** Reads the log, and notes what a commit or a branch switch has settled. That can take a while after many commits. */
  async load(): Promise<void> {
    const { objects, log } = this.storage;
    await this.read();
    await this.settling(async () => {
      await this.keepWhole(await objects.using(() => this.settler.settledIn(log.history)), {
        committed: true,
      });
    });
    await this.settled();
  }

  /** A commit of ours has taken these changes. */
  async committed(changes: Change[]): Promise<void> {
    await this.keepWhole(changes, { committed: true });
    await this.load();
  }

  /** Counts as kept what something else, such as `git restore`, has put back. */
  async dropReverted(among = this.files): Promise<void> {
    const reverted: Mark[] = [];
    this.hideAway();
    for (const mark of among.filter(({ path }) => !this.isAway(path))) {
      const { path, movedFrom, before } = mark;
      const now = () => readVersion(this.storage.objects, path).catch(() => undefined);
      if (movedFrom ? statsAt(movedFrom) && !statsAt(path) : (await now()) === before) reverted.push(mark);
    }
    await this.keep(reverted);
  }

  /** Undefined for a file that cannot be compared by line, such as a binary or very large one. */
  async text(of: Mark, decode: (bytes: Buffer) => PromiseLike<string>): Promise<MarkedText | undefined> {
    const sides = await sidesOf(this.storage.objects, of);
    if (!sides) return undefined;
    const [before, after] = await Promise.all([decode(toBytes(sides.before)), decode(toBytes(sides.after))]);
    return { before, after, edits: sides.edits };
  }

  /** Accepts the changes in these files. With a `hunk`, accepts only that, and `marks` must be just its file. */
  keep(marks: readonly Mark[], hunk?: Hunk): Promise<void> {
    const { objects, log } = this.storage;
    return this.restorer.exclusive(async () => {
      await this.settled();
      const [mark] = hunk ? this.stillShown(marks) : [];
      const without = mark && hunk && (await withoutHunks(objects, mark, "only", hunk));
      if (!hunk) await this.keepWhole(marks.flatMap(({ changes }) => changes));
      else if (mark && without === mark.before) await this.keepWhole(mark.changes);
      else if (mark && without !== undefined) {
        const steps = editsOf(mark).map((change) => ({ ...unreviewedStep(change), id: change.id }));
        const changes = [];
        for (const [{ id, before }, share] of await sharesOf(objects, steps, {
          before: mark.after,
          after: without,
        })) {
          changes.push({ id, reviewed: await takeBack(objects, share, before) });
        }
        await log.append([{ kind: "keep", changes }]);
      }
      await this.settled();
    });
  }

  undo(marks: readonly Mark[], hunk?: Hunk, options: UndoOptions = {}): Promise<UndoOutcome> {
    return this.restorer.attempt(async () => {
      await this.restorer.followRenames(marks.flatMap(({ changes }) => changes));
      await this.settled();
      const batch = randomUUID();
      const targets = [];
      for (const mark of this.stillShown(marks)) {
        targets.push(...(await markTargets(this.storage.objects, mark, hunk, batch)));
      }
      const outcome = await this.restorer.restore("undo", targets, options);
      await this.settled();
      return outcome;
    });
  }

  /** The current marks of these files, unless Codex has written them again since the user saw them. */
  private stillShown(marks: readonly Mark[]): Mark[] {
    const keyOf = ({ changes, after }: Mark) => `${changes.at(-1)?.id} ${after}`;
    const shown = new Set(marks.map(keyOf));
    return this.files.filter((mark) => shown.has(keyOf(mark)));
  }

  private async keepWhole(changes: Change[], how: { committed?: true } = {}): Promise<void> {
    if (changes.length > 0) {
      await this.storage.log.append([{ kind: "keep", changes: changes.map(({ id }) => ({ id })), ...how }]);
    }
  }

  private async update(): Promise<void> {
    const { history } = this.storage.log;
    const files = await this.marker.marksOf(history);
    const folders = new Set<string>();
    for (const change of history.changes.values()) {
      if (change.head && !isCommitted(change)) folders.add(change.head.folder);
    }
    const gitDirs = [...folders].flatMap((folder) => ownGitDir(topOf(folder) ?? folder) ?? []);
    if (files.length + this.inLog.length === 0 && gitDirs.join() === this.gitDirs.join()) return;
    [this.inLog, this.files, this.gitDirs] = [files, files.filter(({ path }) => !this.isAway(path)), gitDirs];
    this.didChange.fire();
  }
}
