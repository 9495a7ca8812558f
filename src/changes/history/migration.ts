import { existsSync } from "node:fs";
import path from "node:path";
import { isInside } from "../../base/paths";
import type { Store } from "../../base/store";
import { Objects } from "../snapshots/objects";
import { contentOf, inverse, type Step } from "../snapshots/version";
import { changeId, type Entry, type FileStep, type Reversal } from "./entries";
import { byFile, editsOf } from "./files";
import { type OldFile, type OldMark, type OldTurn, readFormat1 } from "./format1";
import { type Change, History, isUndone, leftOf, standingStep } from "./history";
import type { FormerRecords } from "./log";
import { stateOf } from "./note";
import { sharesOf, takeBack } from "./revert";
import { countLines } from "./sides";

type Old = Awaited<ReturnType<typeof readFormat1>>;

/** What a folder stored in format 1, as entries of the log. The copies of files stay as they are. */
export function formerRecords(store: Store): FormerRecords {
  const own = store.child("changes");
  // Nothing may be swept yet, since no log says what is needed.
  const objects = new Objects(own.child("objects").dir, {
    maxBytes: Infinity,
    needed: () => Promise.resolve(undefined),
  });
  return {
    exist: () => ["index.json", "marks.json"].some((name) => existsSync(path.join(own.dir, name))),
    read: async () => new Migration(objects, await readFormat1(store)).run(),
  };
}

class Migration {
  private readonly entries: Entry[] = [];
  private readonly history = new History();
  /** The changes that each file's record has become. */
  private readonly changesOf = new Map<OldFile, Change[]>();

  constructor(
    private readonly objects: Objects,
    private readonly old: Old,
  ) {}

  async run(): Promise<Entry[]> {
    const { threads, marks, index } = this.old;
    const turns = threads.flatMap(({ key, turns }) => turns.map((turn) => ({ key, turn })));
    // A fork had its own copy of each turn. The one in which something was last undone is the closest to the disk.
    const undoneAt = ({ files }: OldTurn) =>
      files.reduce(
        (at, { undone, undoneInPart }) => Math.max(at, (undone ?? undoneInPart?.at(-1))?.at ?? 0),
        0,
      );
    turns.sort((a, b) => a.turn.at - b.turn.at || undoneAt(b.turn) - undoneAt(a.turn));
    for (const { key, turn } of turns) await this.addTurn(key, turn);
    await this.addUndos();
    for (const thread of threads) this.addBeliefs(thread);
    for (const { id, thread, path: file, step } of marks.rejections) {
      const changes = this.history
        .turnsOf(thread)
        .flatMap((turn) => turn.changes.filter((each) => each.path === file));
      const isNew = !this.entries.some((each) => each.kind === "undo" && each.batch === id);
      if (step && isNew) await this.undoInPart(changes, id, step);
    }
    await this.addMarks();
    this.add({ kind: "window", id: "format-1", busy: false, trees: index.trees, open: [] });
    for (const { key, open } of threads) {
      if (open) {
        this.add({
          kind: "window",
          id: key,
          busy: true,
          trees: open.trees,
          open: [{ turn: open.turnId, by: "" }],
        });
      }
    }
    return this.entries;
  }

  private add(entry: Entry): void {
    this.entries.push(entry);
    this.history.apply(entry);
  }

  private async addTurn(thread: string, turn: OldTurn): Promise<void> {
    const { id, at, roots, files } = turn;
    const isForks = this.history.turns.has(id);
    const expired = files.length > 0 && at <= this.old.index.expiredUpTo ? files.length : undefined;
    this.add({ kind: "turn", id, thread, at, roots, expired });
    if (isForks || expired) return;
    for (const reason of turn.gaps) this.add({ kind: "gap", turn: id, reason });

    const moves = movesOf(turn);
    const sources = new Set(moves.values());
    // Folders are made before a file moves into them, and removed after it has left.
    const rank = (file: OldFile) =>
      sources.has(file) ? 1 : moves.has(file) ? 2 : file.steps.at(-1)?.after?.endsWith(":") ? 0 : 3;
    for (const file of files.toSorted((a, b) => rank(a) - rank(b))) {
      const steps: FileStep[] = file.steps.map((step) => ({ ...step, path: file.path }));
      const source = moves.get(file);
      if (sources.has(file)) steps.pop();
      if (source) {
        const moved = source.steps.at(-1)?.before ?? null;
        const edit = { path: file.path, before: moved, after: steps[0]?.after ?? null };
        steps.splice(
          0,
          1,
          { ...edit, from: source.path, after: moved },
          ...(moved === edit.after ? [] : [edit]),
        );
      }
      await this.addWrite(turn, file, steps, file.steps.length === 1 && !source);
    }
  }

  private async addWrite(turn: OldTurn, file: OldFile, steps: FileStep[], isCounted: boolean): Promise<void> {
    const changes = [];
    for (const step of steps) {
      changes.push({ ...step, lines: isCounted ? file.lines : await countLines(this.objects, step) });
    }
    const [folder, { commit } = { commit: "" }] =
      Object.entries(turn.heads)
        .filter(([each]) => isInside(each, file.path))
        .sort(([a], [b]) => b.length - a.length)[0] ?? [];
    // A doubt was the whole turn's, but only changes that were in no doubt got a mark.
    const isMarked = this.old.marks.files.some(
      (mark) => mark.path === file.path && mark.after === steps.at(-1)?.after,
    );
    const write = { id: `old-${this.entries.length}`, turn: turn.id, by: "", changes };
    const unsure = isMarked ? undefined : turn.doubts.join(" ") || undefined;
    if (changes.length > 0) {
      this.add({ kind: "write", ...write, unsure, head: folder ? { folder, commit } : undefined });
    }
    this.changesOf.set(
      file,
      changes.flatMap((_, at) => this.history.changes.get(changeId(write, at)) ?? []),
    );
  }

  private async addUndos(): Promise<void> {
    const undos = [...this.changesOf].flatMap(([{ undone, undoneInPart = [] }, changes]) =>
      (undone ? [{ ...undone, id: undefined }] : undoneInPart).map((undo) => ({ ...undo, changes })),
    );
    for (const { id, at, changes, before, after } of undos.reverse().sort((a, b) => a.at - b.at)) {
      if (id) await this.undoInPart(changes, id, { before, after });
      else {
        const isPlain =
          changes.every(({ from }) => !from) && changes.at(-1)?.after !== null && after !== null;
        for (const [position, change] of changes.toReversed().entries()) {
          // Only what the whole undo did is known, so the latest change stands for it.
          const step = !isPlain
            ? inverse(change)
            : position === 0
              ? { before, after }
              : { before: after, after };
          const place = change.from ? { from: change.path, path: change.from } : { path: change.path };
          this.add({
            kind: "undo",
            change: change.id,
            batch: String(at),
            ...place,
            ...step,
            left: change.before,
          });
        }
      }
    }
  }

  private async undoInPart(changes: Change[], batch: string, undo: Step): Promise<void> {
    const steps = changes
      .filter((each) => !each.from && !isUndone(each))
      .map((change) => ({ ...standingStep(change), change }));
    for (const [{ change }, share] of await sharesOf(this.objects, steps, undo).catch(() => [])) {
      const left = await takeBack(this.objects, inverse(share), leftOf(change)).catch(() => leftOf(change));
      this.add({
        kind: "undo",
        change: change.id,
        batch,
        path: change.path,
        ...share,
        left,
        atMark: true,
      } satisfies Reversal);
    }
  }

  private addBeliefs({ key, turns }: Old["threads"][number]): void {
    const dropped = turns.filter(({ files }) => files.some((file) => file.dropped)).map(({ id }) => id);
    if (dropped.length > 0) this.add({ kind: "rewound", thread: key, turns: dropped });
    const states: Record<string, string> = {};
    for (const file of turns.flatMap(({ files }) => files)) {
      const isUnheard = this.old.marks.rejections.some(
        ({ thread, path: each }) => thread === key && each === file.path,
      );
      for (const change of this.changesOf.get(file) ?? []) {
        if (file.toldUndone) states[change.id] = file.toldUndone === true ? "undone" : file.toldUndone;
        else if (!file.undone && change.undos.length > 0 && !isUnheard) states[change.id] = stateOf(change);
      }
    }
    const turn = turns.findLast(({ id }) => !dropped.includes(id))?.id;
    if (turn && Object.keys(states).length > 0) this.add({ kind: "told", turn, states });
  }

  /** Only the unreviewed version of each file was stored, so what was kept is whatever that leaves out. */
  private async addMarks(): Promise<void> {
    const marks = new Map(this.old.marks.files.map((mark) => [mark.path, mark]));
    const kept = [];
    for (const file of byFile(
      this.history.moves,
      [...this.history.changes.values()].filter((each) => !isUndone(each)),
    )) {
      const mark = marks.get(file.path);
      marks.delete(file.path);
      if (mark) kept.push(...(await this.keptOf(editsOf(file), mark)));
      else kept.push(...file.changes.map(({ id }) => ({ id })));
    }
    if (kept.length > 0) this.add({ kind: "keep", changes: kept });
    // The thread of these has been deleted.
    for (const { path: file, before, after, at } of marks.values()) {
      const id = `old-${this.entries.length}`;
      this.add({ kind: "turn", id, thread: "", at, roots: [] });
      this.add({
        kind: "write",
        id,
        turn: id,
        by: "",
        changes: [{ path: file, before, after, lines: null }],
      });
    }
  }

  private async keptOf(edits: Change[], mark: OldMark) {
    const first = edits.findLastIndex(({ before }) => before === mark.before);
    if (first >= 0) return edits.slice(0, first).map(({ id }) => ({ id }));
    const kept = [];
    for (const change of edits) {
      const reviewed = await takeBack(this.objects, mark, leftOf(change)).catch(() => change.before);
      kept.push({ id: change.id, reviewed });
    }
    return kept;
  }
}

/** A move was stored as a deletion and a creation. Maps the record of the new path to that of the old. */
function movesOf({ files, moves }: OldTurn): Map<OldFile, OldFile> {
  const [first, last] = [
    ({ steps }: OldFile) => contentOf(steps[0]?.before ?? null),
    ({ steps }: OldFile) => contentOf(steps.at(-1)?.after ?? null),
  ];
  const gone = files.filter((file) => first(file) && !last(file));
  const byKey = new Map(
    gone.flatMap((file) => [
      [file.path, file],
      [first(file), file],
    ]),
  );
  const pairs = new Map<OldFile, OldFile>();
  const taken = new Set<OldFile>();
  for (const file of files.filter((each) => !first(each) && last(each))) {
    const source = byKey.get(moves[file.path] ?? last(file));
    if (!source || taken.has(source) || !source.undone !== !file.undone) continue;
    pairs.set(file, source);
    taken.add(source);
  }
  return pairs;
}
