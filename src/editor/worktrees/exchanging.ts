import * as vscode from "vscode";
import { isInside } from "../../base/paths";
import { type ExchangeOutcome, transferKey, type Worktree } from "../../checkout/worktree";
import { capitalize, plural } from "../../messages/words";
import type { Chats } from "../chat/chats";
import type { Target, ThreadCommands } from "../chat/feature";
import { showInfo, showWarning, withProgress } from "../shared/dialogs";
import { unlessUnderWay } from "../shared/doubleClicks";
import { unsavedFiles } from "../shared/paths";
import { folderName } from "../shared/sessions";
import { ConflictDialog, holdingMarkers, nameIn } from "./conflicts";
import { type Review, worktreeOf } from "./needs";
import { describe, inAFewWords, NAMED } from "./wording";

type Kind = "apply" | "update";

const words = {
  apply: { verb: "Apply", doing: "Applying", done: "Applied", nothing: "The worktree has nothing new for" },
  update: {
    verb: "Update",
    doing: "Updating",
    done: "Updated",
    nothing: "The worktree has all that is new in",
  },
} as const;

/** What the user has to know beyond the count of files: what stayed behind, and what still needs resolving. */
async function caveatsOf(kind: Kind, worktree: Worktree, outcome: ExchangeOutcome) {
  const failed = outcome.status === "partial" ? outcome.failed : [];
  const marked = await holdingMarkers("restored" in outcome ? outcome.restored : []);
  const source = kind === "apply" ? worktree.site.top : worktree.site.repository;
  const unsaved = unsavedFiles().flatMap(([file]) => (isInside(source, file) ? file : []));
  return {
    left: [
      ...failed.map(({ path, reason }) => describe({ name: nameIn(worktree, path), reason })),
      ...unsaved.map((file) => `the unsaved edits in ${nameIn(worktree, file)}`),
      ...outcome.leftOut.map((sentence) => sentence.replace(/\.$/, "")),
    ],
    marked: marked.map((file) => nameIn(worktree, file)),
  };
}

async function showAll({ left, marked }: { left: string[]; marked: string[] }): Promise<void> {
  const section = (heading: string, lines: string[]) => (lines.length > 0 ? [heading, ...lines, ""] : []);
  const content = [...section("Left out:", left), ...section("With conflict markers:", marked)].join("\n");
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

export function exchangeCommands(chats: Chats, review: Review) {
  const dialog = new ConflictDialog(chats, review);

  async function reviewApplied({ thread }: Target): Promise<void> {
    const key = transferKey(worktreeOf(thread).name);
    if (!(await review.beginReview(({ threads }) => threads.includes(key)))) {
      void showInfo("Nothing that this worktree has applied is left to review.");
    }
  }

  async function report(kind: Kind, target: Target, outcome: ExchangeOutcome): Promise<void> {
    const { verb, done, nothing } = words[kind];
    if (outcome.status === "unavailable") throw new Error(`${verb} is not possible. ${outcome.reason}`);
    const count = "restored" in outcome ? outcome.restored.length : 0;
    const caveats = await caveatsOf(kind, worktreeOf(target.thread), outcome);
    const { left, marked } = caveats;
    const summary = count > 0 ? `${done} ${plural(count, "file")}.` : `Nothing was ${done.toLowerCase()}.`;

    if (left.length + marked.length > 0) {
      const message = [
        summary,
        ...(marked.length > 0 ? [`There are conflict markers in ${inAFewWords(marked)}.`] : []),
        ...(left.length > 0 ? [`Left out: ${inAFewWords(left, "; ")}.`] : []),
      ];
      const actions = Math.max(left.length, marked.length) > NAMED ? ["Show All"] : [];
      void showWarning(message.join(" "), ...actions).then((choice) =>
        choice ? showAll(caveats) : undefined,
      );
    } else if (count === 0) void showInfo(`${nothing} ${folderName(target.session)}.`);
    // A panel that shows the thread says it there.
    else if (!target.thread.status.shown) {
      const actions = kind === "apply" ? ["Review"] : [];
      const where = `${kind === "apply" ? "from" : "in"} “${target.thread.status.title}”`;
      void showInfo(`${done} ${plural(count, "file")} ${where}.`, ...actions).then((choice) =>
        choice ? reviewApplied(target) : undefined,
      );
    }
  }

  const exchange = (kind: Kind) => (target: Target) =>
    unlessUnderWay(target.thread, "exchange", async () => {
      const { session, thread } = target;
      const outcome = await dialog.overcome(words[kind].verb, target, (options) =>
        withProgress(words[kind].doing, () => session.worktrees[kind](thread, options)),
      );
      if (outcome) await report(kind, target, outcome);
    });

  const undoLatest =
    (kind: Kind) =>
    ({ session, thread }: Target) =>
      unlessUnderWay(thread, "exchange", async () => {
        const worktree = worktreeOf(thread);
        const latest = worktree.transfers.findLast((each) => each.kind === kind && !each.isUndone);
        if (!latest) throw new Error(`This worktree has no ${capitalize(kind)} that can be undone.`);
        if (kind === "update") session.worktrees.requireQuiet(thread);
        await review.carryOut("Undo", (options) => worktree.undo(latest.id, options));
      });

  return {
    applyWorktree: exchange("apply"),
    updateWorktree: exchange("update"),
    undoApply: undoLatest("apply"),
    undoUpdate: undoLatest("update"),
    reviewApplied,
  } satisfies ThreadCommands;
}
