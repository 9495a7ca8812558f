import pLimit from "p-limit";
import * as z from "zod";
import { errorMessage } from "../base/errors";
import type { Log } from "../base/log";
import type { Store, StoredDocument } from "../base/store";
import { head } from "../git/head";
import type { Scope } from "./types";
import { step } from "./version";

const fileRecord = z.object({
  path: z.string(),
  /** What Codex did, oldest first. There are several where the user edited the file in between. */
  steps: z.array(step),
  /** Lines added and removed. Null for a binary file. */
  lines: z.tuple([z.number(), z.number()]).nullable(),
  /** What Undo did, which is what Redo takes back. */
  undone: step.extend({ at: z.number() }).optional(),
  /** The hunks that the user undid in the editor, oldest first, while the turn's other changes stayed. */
  undoneInPart: z.array(step.extend({ id: z.string(), at: z.number() })).optional(),
  /** Whether the model believes that this change, or a part of it, is undone. */
  toldUndone: z.union([z.boolean(), z.literal("inPart")]).optional(),
  /** Set if the change was already undone when its turn was rewound. Redo works only until the next turn. */
  dropped: z.boolean().optional(),
});
export type FileRecord = z.infer<typeof fileRecord>;

const turnRecord = z.object({
  id: z.string(),
  at: z.number(),
  roots: z.array(z.string()),
  /** The Git HEAD of each repository before the turn, by its folder. */
  heads: z.record(z.string(), head),
  files: z.array(fileRecord),
  /** Moves that patches made, from the new path to the old. */
  moves: z.record(z.string(), z.string()),
  gaps: z.array(z.string()),
  doubts: z.array(z.string()),
});
export type TurnRecord = z.infer<typeof turnRecord>;

const ledger = z.object({
  turns: z.array(turnRecord),
  /** Set while Codex can write. It lets another VS Code window finish the recording if this one closes. */
  open: z
    .object({
      pid: z.number(),
      turnId: z.string(),
      trees: z.record(z.string(), z.string()),
      at: z.number(),
      /** Changes made after this time do not count as the turn's. */
      until: z.number(),
    })
    .optional(),
});
export type LedgerData = z.infer<typeof ledger>;

const KEPT_TURNS = 500;
const KEPT_FILES = 20_000;

/** The stored record of what each turn of one thread changed. */
export class Ledger {
  data: LedgerData = { turns: [] };
  private readonly document: StoredDocument<LedgerData>;
  private readonly inOrder = pLimit(1);
  /** Edits that could not be written. They apply in memory, and are retried with the next edit. */
  private unsaved: ((data: LedgerData) => void)[] = [];

  constructor(
    store: Store,
    private readonly log: Log,
  ) {
    this.document = store.document("changes", { version: 1, schema: ledger, empty: () => ({ turns: [] }) });
  }

  turn(id: string): TurnRecord | undefined {
    return this.data.turns.find((turn) => turn.id === id);
  }

  turns(scope: Scope): TurnRecord[] {
    const { turns } = this.data;
    if (scope === "thread") return turns;
    if ("turn" in scope) return turns.filter(({ id }) => id === scope.turn);
    const first = turns.findIndex(({ id }) => id === scope.from);
    // A turn that ran elsewhere has no record, but Codex's ids sort by time.
    return first < 0 ? turns.filter(({ id }) => id > scope.from) : turns.slice(first);
  }

  /** Reads the file again, since another VS Code window may have written it. */
  load(): Promise<void> {
    return this.inOrder(async () => {
      if (this.unsaved.length === 0) this.data = await this.document.read();
    });
  }

  edit(change: (data: LedgerData) => void): Promise<void> {
    return this.inOrder(async () => {
      this.unsaved.push(change);
      try {
        this.data = await this.document.update((data) => {
          for (const each of this.unsaved) each(data);
          return trim(data);
        });
        this.unsaved = [];
      } catch (error) {
        change(this.data);
        this.log.warn(`The record of changes lasts only as long as this window: ${errorMessage(error)}`);
      }
    });
  }

  editFiles(change: (turnId: string, file: FileRecord) => void): Promise<void> {
    return this.edit(({ turns }) => {
      for (const { id, files } of turns) for (const file of files) change(id, file);
    });
  }

  editTurn(id: string, change: (turn: TurnRecord) => void): Promise<void> {
    return this.edit(({ turns }) => turns.filter((turn) => turn.id === id).forEach(change));
  }
}

function trim(data: LedgerData): LedgerData {
  const turns = data.turns.slice(-KEPT_TURNS);
  let files = 0;
  for (const turn of turns.toReversed()) {
    if (files > KEPT_FILES && turn.files.length > 0) {
      Object.assign(turn, { files: [], gaps: ["Its checkpoint has made room for those of later turns."] });
    }
    files += turn.files.length;
  }
  return { ...data, turns };
}

const LISTED_REASONS = 6;

/** Adds a reason to a turn's gaps or doubts. Past the limit, one general sentence stands for the rest. */
export function addReason(reasons: string[], reason: string): void {
  const next = reasons.length < LISTED_REASONS ? reason : "There is more that Undo does not cover.";
  if (!reasons.includes(reason) && !reasons.includes(next)) reasons.push(next);
}
