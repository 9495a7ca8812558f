import pLimit from "p-limit";
import { errorMessage } from "../base/errors";
import { isInside } from "../base/paths";
import { hasMoved } from "../git/head";
import { isOtherLiveProcess } from "./activeThreads";
import { type Change, ChangeDetector } from "./changeDetector";
import { countLines, labelOf, movesOf } from "./fileChanges";
import { addReason, type FileRecord, type Ledger, type LedgerData, type TurnRecord } from "./ledger";
import { joinSteps } from "./revert";
import type { Snapshot } from "./scan";
import type { Services } from "./services";
import { type LeftOut, loadTree } from "./tree";
import { contentOf } from "./version";
import { yieldIfDue } from "./yieldIfDue";

/** A change that has been attributed to a turn. */
export interface Claimed extends Change {
  turnId: string;
  /** Why it may be someone else's after all. */
  doubt?: string | undefined;
}

const whyLeftOut: Record<LeftOut, string> = {
  ignored: "it is ignored",
  large: "it is larger than 10 MB",
  unreadable: "it could not be copied",
  overLimit: "the folder is too large to copy in full",
};

/** A warning if Git's HEAD has moved since the turn began, since the files may then hold others' changes. */
export function headDoubt({ heads }: TurnRecord, paths: string[]): string | undefined {
  const moved = Object.entries(heads).some(
    ([folder, head]) => paths.some((file) => isInside(folder, file)) && hasMoved(head),
  );
  return moved
    ? "Git's HEAD has moved since the turn began, as it does in a pull or a branch switch."
    : undefined;
}

/** Writes recorded changes to a thread's ledger, in order and without holding up the next checkpoint. */
export class LedgerWriter {
  private readonly inOrder = pLimit(1);
  private openElsewhere = false;

  constructor(
    private readonly services: Services,
    private readonly ledger: Ledger,
    readonly threadKey: string,
    private readonly changed: (turnIds: string[]) => Promise<void>,
  ) {}

  settled(): Promise<void> {
    return this.inOrder(() => undefined);
  }

  begin(turn: Pick<TurnRecord, "id" | "roots" | "heads">): void {
    const at = Date.now();
    this.queue(() =>
      this.ledger.edit(({ turns }) => {
        if (turns.some(({ id }) => id === turn.id)) return;
        turns.push({ ...turn, at, files: [], moves: {}, gaps: [], doubts: [] });
      }),
    );
  }

  gap(turnId: string, reason: string): void {
    this.queue(async () => {
      if (!this.ledger.turn(turnId)?.gaps.includes(reason)) {
        await this.edit(turnId, ({ gaps }) => addReason(gaps, reason));
      }
    });
  }

  moved(turnId: string, moves: TurnRecord["moves"]): void {
    this.queue(async () => {
      await this.edit(turnId, (turn) => Object.assign(turn.moves, moves));
      await this.markMoves(turnId);
    });
  }

  record(claimed: Claimed[]): void {
    // An editor needs the change even if no copy of the file is kept, or the ledger cannot be written.
    this.services.buffers.follow(claimed.map(({ path }) => path));
    for (const turnId of new Set(claimed.map((change) => change.turnId))) {
      const ofTurn = claimed.filter((change) => change.turnId === turnId);
      this.queue(() => this.recordTurn(turnId, ofTurn));
    }
  }

  /**
   * Stores the latest snapshots, so that another VS Code window can finish the recording if this one closes.
   * Changes within `graceMs` from now will then count as the turn's.
   */
  saveProgress(turnId: string, snapshots: Map<string, Snapshot>, graceMs: number): void {
    const [copy, at] = [new Map(snapshots), Date.now()];
    this.queue(async () => {
      const trees = await this.services.checkpoints.save(copy);
      const open = { pid: process.pid, turnId, trees, at, until: at + graceMs };
      await this.ledger.edit((data) => (data.open = open));
    });
  }

  close(snapshots: Map<string, Snapshot>): void {
    const copy = new Map(snapshots);
    this.queue(() => this.ledger.edit((data) => delete data.open));
    this.queue(() => this.services.checkpoints.save(copy));
  }

  /**
   * Finishes a recording that a closed VS Code window left open. One whose process still runs is left alone.
   */
  async recover(): Promise<void> {
    const { open } = this.ledger.data;
    if (open && isOtherLiveProcess(open.pid)) this.openElsewhere = true;
    else if (open) await this.finish(open);
  }

  /** Finishes another VS Code window's recording: only one can run a thread, and now this one does. */
  async takeOver(): Promise<void> {
    if (!this.openElsewhere) return;
    this.openElsewhere = false;
    await this.ledger.load();
    if (this.ledger.data.open) await this.finish(this.ledger.data.open);
  }

  private async finish(open: NonNullable<LedgerData["open"]>): Promise<void> {
    const { checkpoints } = this.services;
    const detector = new ChangeDetector(checkpoints);
    try {
      for (const [root, id] of Object.entries(open.trees)) {
        const tree = await loadTree(checkpoints.objects, id);
        detector.snapshots.set(root, { tree, at: open.at, repositories: [], overLimit: false });
      }
      const doubt = "The window closed while Codex was at work, so some of these changes may be yours.";
      const changes = (await detector.next()).filter(({ from }) => from <= open.until);
      this.record(changes.map((change) => ({ ...change, turnId: open.turnId, doubt })));
    } catch (error) {
      this.gap(open.turnId, `The end of this turn was not recorded: ${errorMessage(error)}`);
    }
    this.close(detector.snapshots);
    await this.settled();
  }

  private async recordTurn(turnId: string, claimed: Claimed[]): Promise<void> {
    const { folder, checkpoints, marks } = this.services;
    const turn = this.ledger.turn(turnId);
    if (!turn) return;
    const known = new Map(turn.files.map((file) => [file.path, file]));
    const files = new Map<string, FileRecord>();
    const gaps: string[] = [];
    const steps: Claimed[] = [];
    for (const change of claimed) {
      await yieldIfDue();
      const { path, before, after } = change;
      const kept = [before, after].map(contentOf).every((hash) => !hash || checkpoints.objects.touch(hash));
      const leftOut = change.leftOut ?? (kept ? undefined : "unreadable");
      if (leftOut) {
        addReason(
          gaps,
          `${labelOf(folder, turn.roots, path)} is not covered, because ${whyLeftOut[leftOut]}.`,
        );
        continue;
      }
      const earlier = files.get(path) ?? known.get(path);
      const joined = joinSteps([...(earlier && !earlier.undone ? earlier.steps : []), { before, after }]);
      const lines = await countLines(checkpoints.objects, joined).catch(() => null);
      files.set(path, { path, steps: joined, lines });
      steps.push(change);
    }

    const moved = headDoubt(turn, [...files.keys()]);
    const doubts = new Set(
      [moved, ...steps.map(({ doubt }) => doubt)].filter((doubt) => doubt !== undefined),
    );
    await this.edit(turnId, (record) => {
      const updated = structuredClone([...files.values()]).filter((file) => file.steps.length > 0);
      const standing = new Map(record.files.filter(({ undone }) => !undone).map((file) => [file.path, file]));
      for (const file of updated) file.undoneInPart = standing.get(file.path)?.undoneInPart;
      record.files = [...record.files.filter(({ path }) => !files.has(path)), ...updated];
      for (const gap of gaps) addReason(record.gaps, gap);
      for (const doubt of doubts) addReason(record.doubts, doubt);
    });
    // A review mark says that Codex wrote the lines, so changes whose author is in doubt get none.
    if (moved) return;
    await marks.codexChanged(
      this.threadKey,
      steps.filter(({ doubt }) => !doubt),
    );
    await this.markMoves(turnId);
  }

  private async markMoves(turnId: string): Promise<void> {
    const turn = this.ledger.turn(turnId);
    if (turn) await this.services.marks.codexMoved(movesOf(turn.files, turn.moves));
  }

  private async edit(turnId: string, change: (turn: TurnRecord) => unknown): Promise<void> {
    await this.ledger.editTurn(turnId, change);
    await this.changed([turnId]);
  }

  private queue(task: () => Promise<unknown>): void {
    this.inOrder(task).catch((error: unknown) => {
      this.services.log.warn(`Could not record a change: ${errorMessage(error)}`);
    });
  }
}
