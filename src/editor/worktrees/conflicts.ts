import { setImmediate } from "node:timers/promises";
import { textOf } from "../../base/files";
import { displayPath, isInside } from "../../base/paths";
import type { TransferOptions, UndoOutcome } from "../../changes";
import type { Worktree } from "../../checkout/worktree";
import type { Chats } from "../chat/chats";
import type { Target } from "../chat/feature";
import { askHowToGoOn } from "../shared/conflicts";
import { confirm, shortList, showInfo } from "../shared/dialogs";
import { unsavedDocuments, unsavedFiles } from "../shared/paths";
import { type Review, worktreeOf } from "./needs";
import { describe, inAFewWords, type NamedConflict, resolveRequest, type Verb, waysOn } from "./wording";

type Conflicts = Extract<UndoOutcome, { status: "conflict" }>;

const MARKERS = /^\uFEFF?<{7} .*$[^]*?^>{7} /m;

/** The same for the folder's copy of a file and the worktree's. */
export const nameIn = ({ site }: Worktree, file: string): string =>
  displayPath(isInside(site.top, file) ? site.root : site.folder, file);

export async function holdingMarkers(files: string[]): Promise<string[]> {
  const unsaved = unsavedDocuments();
  const found = [];
  for (const file of files) {
    if (MARKERS.test(unsaved.get(file)?.getText() ?? textOf(file))) found.push(file);
    await setImmediate();
  }
  return found;
}

/** Asks the user how to go on when an Apply, an Update or a move to the folder conflicts. */
export class ConflictDialog {
  constructor(
    private readonly chats: Chats,
    private readonly review: Review,
  ) {}

  /** Repeats `attempt` with each answer. Undefined if the user cancels, or hands the conflict to Codex. */
  async overcome<Outcome extends UndoOutcome>(
    verb: Verb,
    target: Target,
    attempt: (options: TransferOptions) => Promise<Outcome | undefined>,
  ): Promise<Outcome | undefined> {
    for (let options: TransferOptions = {}; ;) {
      const outcome = await attempt(options);
      if (outcome?.status !== "conflict") return outcome;
      const more = await this.ask(verb, target, outcome, options);
      if (!more) return undefined;
      options = { ...options, ...more };
    }
  }

  private async ask(verb: Verb, target: Target, outcome: Conflicts, chosen: TransferOptions) {
    const worktree = worktreeOf(target.thread);
    const unsaved = new Set(unsavedFiles().map(([file]) => file));
    const conflicts = outcome.conflicts.map((each) => ({
      ...each,
      name: nameIn(worktree, each.path),
      isUnsaved: unsaved.has(each.path),
    }));
    const comparable = conflicts.filter(({ left, right }) => left ?? right);
    const diff = `${verb} Conflicts`;
    if (comparable.length > 0) await this.review.showComparisons(diff, comparable);

    const ways = waysOn(verb, conflicts, {
      cleanCount: outcome.cleanCount,
      replaced: !!chosen.replace,
      hasCodex: !target.thread.status.unavailable,
    });
    const way = await askHowToGoOn({
      title: `${verb} conflicts in ${inAFewWords(conflicts.map(({ name }) => name))}, so nothing was changed`,
      reasons: inAFewWords(conflicts.map(describe), "; "),
      ways,
      diff,
    });
    if (way && !way.options) await this.handToCodex(verb, target, conflicts);
    return way?.options;
  }

  private async handToCodex(verb: Verb, { session, key }: Target, all: NamedConflict[]): Promise<void> {
    const conflicts = all.filter(({ remedy }) => remedy);
    if (!(await saveWithConsent(conflicts))) return;
    await session.threads.use(key, async (thread) => {
      const worktree = worktreeOf(thread);
      const resolving = verb === "Update" ? [] : conflicts.map(({ path }) => path);
      const outcome = await session.worktrees.update(thread, {
        withMarkers: true,
        skipConflicts: true,
        resolving,
      });
      if (outcome.status === "unavailable") throw new Error(outcome.reason);
      const marked = await holdingMarkers("restored" in outcome ? outcome.restored : []);
      const failed = outcome.status === "partial" ? outcome.failed : [];
      const left = failed.map(({ path, reason }) => describe({ name: nameIn(worktree, path), reason }));
      if (left.length > 0) void showInfo(`Codex cannot resolve ${inAFewWords(left, "; ")}.`);
      else if (marked.length === 0) void showInfo("The worktree is updated, and has nothing to resolve.");
      if (marked.length === 0) return;

      thread.submit({ text: resolveRequest(marked.map((file) => nameIn(worktree, file))), origin: "user" });
      await this.chats.goTo({ session, key }, "composer");
    });
  }
}

/** Codex can merge only what is on disk. */
async function saveWithConsent(conflicts: NamedConflict[]): Promise<boolean> {
  const documents = unsavedDocuments();
  const unsaved = conflicts.filter(({ path }) => documents.has(path));
  if (unsaved.length === 0) return true;
  const detail = `Codex can merge only what is saved.\n\n${shortList(unsaved.map(({ name }) => name))}`;
  if (!(await confirm("Save your edits first?", detail, "Save and Resolve"))) return false;
  for (const { path, name } of unsaved) {
    if (!(await documents.get(path)?.save())) throw new Error(`${name} could not be saved.`);
  }
  return true;
}
