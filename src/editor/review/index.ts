import * as vscode from "vscode";
import type { FolderChanges, Scope } from "../../changes";
import type { Thread } from "../../threads";
import { type Feature, textOf } from "../chat/feature";
import { returningFocus } from "../chat/focus";
import type { Sessions } from "../shared/sessions";
import { registerCopies, showComparison, showComparisons } from "./copies";
import { registerMarkCommands } from "./markCommands";
import { MarkedFiles } from "./markedFiles";
import { MarkView } from "./markView";
import { askToRewind } from "./rewind";
import { carryOut } from "./undoDialogs";

async function review({ changes }: Thread, scope: Scope, filePath?: string): Promise<void> {
  const comparisons = await changes.comparisons(scope);
  const title = scope === "thread" ? "Changes in Thread" : "Changes in Turn";
  const one = comparisons.find(({ path }) => path === filePath);
  if (one) await showComparison(title, one);
  else if (comparisons.length > 0) await showComparisons(title, comparisons);
  else void vscode.window.showInformationMessage("There are no changes to review.");
}

const undo = ({ changes }: Thread, scope: Scope) =>
  carryOut("Undo", (options) => changes.undo(scope, options));
const redo = ({ changes }: Thread, scope: Scope) =>
  carryOut("Redo", (options) => changes.redo(scope, options));

function lastChangedTurn({ transcript, changes }: Thread, states: string[]): Scope {
  const row = transcript.rows.findLast(({ kind, turnId }) => {
    const summary = kind === "turn" ? changes.summary(turnId) : undefined;
    return summary?.fileCount && states.includes(summary.state);
  });
  if (!row) throw new Error("No recent turn has such changes. Scroll to the turn that you mean.");
  return { turn: row.turnId };
}

/** Seeing what Codex changed, and keeping it or taking it back. */
export function reviewFeature({ sessions }: { sessions: Sessions }) {
  const folders = new Set<FolderChanges>();
  const files = new MarkedFiles(folders);
  sessions.whileOpen(({ checkout: { changes } }) => {
    folders.add(changes);
    const subscription = changes.marks.onChange(() => files.update());
    void changes.marks.load();
    return new vscode.Disposable(() => {
      subscription.dispose();
      folders.delete(changes);
      files.update();
    });
  });

  return {
    actions: {
      turnChanges: ({ thread }, { turnId, action, path }) =>
        ({ review, undo, redo })[action](thread, { turn: turnId }, path),
      rewind: ({ chat, thread }, { turnId }) =>
        returningFocus(chat, async () => {
          if (await askToRewind(thread, turnId)) await chat.reveal();
        }),
      keepAll: ({ thread }) => thread.checkout.changes.marks.keep(thread.changes.unreviewed),
    },
    threadCommands: {
      reviewChanges: ({ thread }, file) => review(thread, "thread", textOf(file)),
      undoThread: ({ thread }) => undo(thread, "thread"),
      redoThread: ({ thread }) => redo(thread, "thread"),
      undoTurn: ({ thread }) => undo(thread, lastChangedTurn(thread, ["applied", "partlyUndone"])),
      redoTurn: ({ thread }) => redo(thread, lastChangedTurn(thread, ["undone", "partlyUndone"])),
    },
    subscriptions: [files, new MarkView(files), registerMarkCommands(files), registerCopies(folders)],
  } satisfies Feature;
}
