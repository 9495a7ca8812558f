import pLimit from "p-limit";
import { countLines, fileChanges, kindOf, labelOf, stateOf } from "./fileChanges";
import type { FileRecord, Ledger, TurnRecord } from "./ledger";
import type { Services } from "./services";
import type { ChangeSummary, Scope } from "./types";
import type { Step } from "./version";

const LISTED_FILES = 100;
const THREAD = "";

/** What the panel shows of each turn of a thread, and of them all. */
export class Summaries {
  private readonly byTurn = new Map<string, ChangeSummary | undefined>();
  /** Caches the line counts of changes that span several turns. */
  private readonly counts = new Map<string, FileRecord["lines"]>();
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly services: Services,
    private readonly ledger: Ledger,
    private readonly changed: () => void,
  ) {}

  get(turnId = THREAD): ChangeSummary | undefined {
    return this.byTurn.get(turnId);
  }

  hasExpired({ at, files }: TurnRecord): boolean {
    return files.length > 0 && at <= this.services.checkpoints.expiredUpTo;
  }

  unexpired(scope: Scope): TurnRecord[] {
    return this.ledger.turns(scope).filter((turn) => !this.hasExpired(turn));
  }

  update(turnIds: string[]): Promise<void> {
    return this.inOrder(async () => {
      for (const turn of this.ledger.data.turns.filter(({ id }) => turnIds.includes(id))) {
        this.byTurn.set(turn.id, await this.summarize([turn], this.hasExpired(turn)));
      }
      this.byTurn.set(THREAD, await this.summarize(this.unexpired("thread"), false));
      if (turnIds.length > 0) this.changed();
    });
  }

  async noteExpiry(): Promise<void> {
    const expired = this.ledger.data.turns.filter(
      (turn) => this.hasExpired(turn) && this.get(turn.id)?.state !== "expired",
    );
    if (expired.length > 0) await this.update(expired.map(({ id }) => id));
  }

  private async summarize(turns: TurnRecord[], expired: boolean): Promise<ChangeSummary | undefined> {
    const changes = fileChanges(turns);
    const gaps = [...new Set(turns.flatMap((turn) => turn.gaps))].slice(0, 10);
    const state = stateOf(turns);
    if (changes.length === 0 && gaps.length === 0) return undefined;
    const roots = [...new Set(turns.flatMap((turn) => turn.roots))];
    const summary: ChangeSummary = {
      files: [],
      fileCount: changes.length,
      added: 0,
      removed: 0,
      state: expired ? "expired" : state,
      gaps,
    };
    for (const change of changes) {
      const lines = change.lines === undefined ? await this.count(change.steps) : change.lines;
      const [added, removed] = lines ?? [0, 0];
      summary.added += added;
      summary.removed += removed;
      if (summary.files.length === LISTED_FILES) continue;
      summary.files.push({
        path: change.path,
        label: labelOf(this.services.folder, roots, change.path),
        kind: kindOf(change),
        ...(change.movedFrom && { renamedFrom: labelOf(this.services.folder, roots, change.movedFrom) }),
        added,
        removed,
        binary: lines === null,
      });
    }
    return summary;
  }

  private async count(steps: Step[]): Promise<FileRecord["lines"]> {
    const key = JSON.stringify(steps);
    if (!this.counts.has(key)) {
      this.counts.set(key, await countLines(this.services.checkpoints.objects, steps).catch(() => null));
    }
    return this.counts.get(key) ?? null;
  }
}
