import pLimit from "p-limit";
import type { Entry } from "./history/entries";
import type { News } from "./history/log";
import { Summarizer } from "./history/summaries";
import type { Storage } from "./storage";
import type { ChangeSummary } from "./types";

const THREAD = "";

/** Keeps what the panel shows of each turn of a thread, and of them all, in step with the log. */
export class ThreadSummaries {
  private readonly byTurn = new Map<string, ChangeSummary | undefined>();
  private readonly summarizer: Summarizer;
  private readonly inOrder = pLimit(1);
  private readonly outdated = new Set<string>();

  constructor(
    private readonly storage: Storage,
    folder: string,
    private readonly key: string,
    private readonly changed: () => void,
  ) {
    this.summarizer = new Summarizer(folder, storage.objects);
  }

  get(turnId = THREAD): ChangeSummary | undefined {
    return this.byTurn.get(turnId);
  }

  follow(news: News): void {
    const { history } = this.storage.log;
    const turns = history.turnsOf(this.key).map(({ id }) => id);
    const touched =
      news && !news.entries.some(isMove)
        ? new Set(news.entries.map((entry) => this.turnOf(entry)))
        : undefined;
    const outdated = touched
      ? turns.filter((id) => touched.has(id))
      : [THREAD, ...turns, ...this.byTurn.keys()];
    for (const id of outdated) this.outdated.add(id);
    if (outdated.length > 0) void this.inOrder(() => this.update());
  }

  settled(): Promise<void> {
    return this.inOrder(() => undefined);
  }

  private turnOf(entry: Entry): string | undefined {
    if (entry.kind === "write" || entry.kind === "gap") return entry.turn;
    return "change" in entry ? this.storage.log.history.changes.get(entry.change)?.turn.id : undefined;
  }

  private async update(): Promise<void> {
    const { history } = this.storage.log;
    const ids = [...this.outdated];
    this.outdated.clear();
    if (ids.length === 0) return;
    const turns = new Map(history.turnsOf(this.key).map((turn) => [turn.id, turn]));
    for (const id of ids.filter((each) => each !== THREAD)) {
      this.byTurn.set(id, await this.summarizer.summarize(history, [turns.get(id) ?? []].flat()));
    }
    const kept = [...turns.values()].filter(({ expired }) => expired === undefined);
    this.byTurn.set(THREAD, await this.summarizer.summarize(history, kept));
    this.changed();
  }
}

/** A move can change the path that any turn shows. */
const isMove = (entry: Entry) =>
  entry.kind === "write" ? entry.changes.some(({ from }) => from) : "from" in entry && !!entry.from;
