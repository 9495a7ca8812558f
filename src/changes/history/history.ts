import type { Step, Version } from "../snapshots/version";
import { changeId, type Entry, type Intent, type Reversal, type WindowStatus, type Write } from "./entries";
import { Moves } from "./moves";

/** What one tool run did to one path. */
export interface Change extends Pick<Write, "by" | "unsure" | "head">, Readonly<Write["changes"][number]> {
  id: string;
  /** Its place in the order of all that has happened. */
  seq: number;
  turn: Turn;
  /** The undos that have not been redone, oldest first. */
  undos: (Reversal & { seq: number })[];
  kept: boolean;
  /** `before`, with the hunks that the user has kept. */
  reviewed: Version;
  /** Set once a commit has settled it: how many undos it had then. */
  committedWith?: number;
}

export interface Turn {
  id: string;
  at: number;
  roots: string[];
  /** The thread that ran it, and the forks that have it too. */
  threads: string[];
  changes: Change[];
  gaps: string[];
  /** Set once its changes are no longer kept: how many files they were in. */
  expired: number | undefined;
}

/** One turn, a turn and all after it, some changes by id, or all turns. */
export type Scope = { turn: string } | { from: string } | { changes: ReadonlySet<string> } | "thread";

/** Those of a scope's turns' changes that it names. */
export const within = (scope: Scope, changes: Change[]): Change[] =>
  scope !== "thread" && "changes" in scope ? changes.filter(({ id }) => scope.changes.has(id)) : changes;

const LISTED_GAPS = 6;

/** What a change still leaves in its file. */
export const leftOf = ({ undos, after }: Change): Version => (undos.at(-1) ?? { left: after }).left;
export const isUndone = (change: Change): boolean =>
  change.undos.length > 0 && leftOf(change) === change.before;
/** A Redo brings back lines that the commit went without. */
export const isCommitted = ({ undos, committedWith = Infinity }: Change): boolean =>
  undos.length >= committedWith;
export const standingStep = (change: Change): Step => ({ before: change.before, after: leftOf(change) });

/** What follows from the entries of a log. Nothing here is stored, and nothing reads a file. */
export class History {
  /** Oldest first. */
  readonly turns = new Map<string, Turn>();
  readonly changes = new Map<string, Change>();
  /** Every path that a change names. */
  readonly paths = new Set<string>();
  readonly moves = new Moves();
  /** By the turn that the note went with. */
  readonly told = new Map<string, Record<string, string>>();
  /** The undos and redos of each file since Codex last wrote it. The file that had the latest comes last. */
  readonly reversals = new Map<string, (Reversal & { seq: number })[]>();
  readonly intents = new Map<string, Intent>();
  readonly windows = new Map<string, WindowStatus>();
  /** The latest snapshot of each root, whichever window took it. */
  readonly trees = new Map<string, string>();
  /** The `seq` at which each snapshot was first named. */
  readonly loggedAt = new Map<string, number>();
  /** How many entries a later one has made pointless. */
  superseded = 0;
  seq = 0;
  private readonly threads = new Map<string, { turns: Turn[]; rewound: Set<string> }>();

  turnsOf(thread: string, scope: Scope = "thread"): Turn[] {
    const { turns } = this.thread(thread);
    if (scope === "thread") return turns;
    if ("turn" in scope) return turns.filter(({ id }) => id === scope.turn);
    if ("changes" in scope) {
      return turns.filter(({ changes }) => changes.some(({ id }) => scope.changes.has(id)));
    }
    const first = turns.findIndex(({ id }) => id === scope.from);
    // A turn that ran elsewhere has no record, but Codex's ids sort by time.
    return first < 0 ? turns.filter(({ id }) => id > scope.from) : turns.slice(first);
  }

  rewoundIn(thread: string): ReadonlySet<string> {
    return this.thread(thread).rewound;
  }

  apply(entry: Entry): void {
    const seq = ++this.seq;
    switch (entry.kind) {
      case "turn":
        return this.turnBegan(entry);
      case "gap":
        return addGap(this.turns.get(entry.turn)?.gaps ?? [], entry.reason);
      case "write":
        return this.written(entry);
      case "undo":
      case "redo":
        return this.reversed({ ...entry, seq });
      case "keep":
        return this.kept(entry);
      case "moved":
        return this.moves.add({ from: entry.from, to: entry.path, seq, series: String(seq) });
      case "told":
        this.told.set(entry.turn, { ...this.told.get(entry.turn), ...entry.states });
        return;
      case "rewound":
        for (const id of entry.turns) this.thread(entry.thread).rewound.add(id);
        return;
      case "intent":
        this.intents.set(entry.id, entry);
        return;
      case "settled":
        this.superseded += this.intents.get(entry.intent)?.writes.length ?? 0;
        this.intents.delete(entry.intent);
        return;
      case "window":
        this.superseded++;
        this.windows.set(entry.id, entry);
        for (const [root, id] of Object.entries(entry.trees)) {
          // A window repeats its snapshot, which another's may have overtaken since.
          if (this.loggedAt.has(id)) continue;
          this.trees.set(root, id);
          this.loggedAt.set(id, seq);
        }
    }
  }

  private turnBegan({ id, thread, at, roots, expired }: Extract<Entry, { kind: "turn" }>): void {
    const turn = this.turns.get(id) ?? { id, at, roots, expired, threads: [], changes: [], gaps: [] };
    if (turn.threads.includes(thread)) return;
    this.turns.set(id, turn);
    turn.threads.push(thread);
    this.thread(thread).turns.push(turn);
  }

  private written(write: Write): void {
    const { by, unsure, head } = write;
    const turn = this.turns.get(write.turn);
    if (!turn) return;
    for (const file of write.also ?? []) this.reversals.delete(file);
    for (const [position, each] of write.changes.entries()) {
      const [id, seq] = [changeId(write, position), ++this.seq];
      const change = {
        ...each,
        id,
        seq,
        turn,
        by,
        unsure,
        head,
        undos: [],
        kept: false,
        reviewed: each.before,
      };
      turn.changes.push(change);
      this.changes.set(id, change);
      this.paths.add(each.path);
      this.reversals.delete(each.path);
      if (each.from) this.moves.add({ from: each.from, to: each.path, seq, series: id });
    }
  }

  private kept({ changes, committed }: Extract<Entry, { kind: "keep" }>): void {
    for (const { id, reviewed } of changes) {
      const change = this.changes.get(id);
      if (!change) continue;
      if (committed) change.committedWith = change.undos.length;
      else if (reviewed === undefined) change.kept = true;
      else change.reviewed = reviewed;
    }
  }

  private reversed(reversal: Reversal & { seq: number }): void {
    const { kind, path, from, seq } = reversal;
    const change = this.changes.get(reversal.change);
    if (kind === "undo") change?.undos.push(reversal);
    else change?.undos.pop();
    if (from) return this.moves.add({ from, to: path, seq, series: reversal.change });
    const ofFile = this.reversals.get(path) ?? [];
    this.reversals.delete(path);
    this.reversals.set(path, [...ofFile, reversal]);
  }

  private thread(key: string) {
    const thread = this.threads.get(key) ?? { turns: [], rewound: new Set<string>() };
    this.threads.set(key, thread);
    return thread;
  }
}

/** Past the limit, one general sentence stands for the rest. */
export function addGap(gaps: string[], reason: string): void {
  const next = gaps.length < LISTED_GAPS ? reason : "There is more that Undo does not cover.";
  if (!gaps.includes(reason) && !gaps.includes(next)) gaps.push(next);
}
