import * as vscode from "vscode";
import { realLocation } from "../../base/paths";
import type { FolderChanges, Scope } from "../../changes";
import type { Thread } from "../../threads";
import { type Feature, textOf } from "../chat/feature";
import { returningFocus } from "../chat/focus";
import { pathOf } from "../shared/paths";
import type { Sessions } from "../shared/sessions";
import { registerCopies, showComparison, showComparisons } from "./copies";
import { registerMarkCommands } from "./markCommands";
import { MarkedFiles } from "./markedFiles";
import { MarkView } from "./markView";
import { askToRewind } from "./rewind";
import { carryOut } from "./undoDialogs";

async function review({ changes }: Thread, scope: Scope, filePath?: string, unsure = false): Promise<void> {
  const comparisons = await changes.comparisons(scope, {
    unsure: unsure || !summaryOf(changes, scope)?.fileCount,
  });
  const title = `${unsure ? "Unsure " : ""}Changes in ${scope === "thread" ? "Thread" : "Turn"}`;
  const one = comparisons.find(({ path }) => path === filePath);
  if (one) await showComparison(title, one);
  else if (comparisons.length > 0) await showComparisons(title, comparisons);
  else {
    void vscode.window.showInformationMessage(
      "No file's content has changed, so there is nothing to compare.",
    );
  }
}

const summaryOf = (changes: Thread["changes"], scope: Scope) =>
  changes.summary(scope !== "thread" && "turn" in scope ? scope.turn : undefined);

const undo = ({ changes }: Thread, scope: Scope) =>
  carryOut("Undo", (options) => changes.undo(scope, options));
const redo = ({ changes }: Thread, scope: Scope) =>
  carryOut("Redo", (options) => changes.redo(scope, options));

const actions = {
  review: (thread: Thread, scope: Scope, file?: string) => review(thread, scope, file),
  reviewUnsure: (thread: Thread, scope: Scope, file?: string) => review(thread, scope, file, true),
  undo,
  undoSome: ({ changes }: Thread, scope: Scope) =>
    carryOut("Undo", (options) => changes.undo(scope, { ...options, ask: true })),
  redo,
};

function lastChangedTurn({ transcript, changes }: Thread, verb: "undo" | "redo"): Scope {
  const row = transcript.rows.findLast(({ kind, turnId }) => {
    const summary = kind === "turn" ? changes.summary(turnId) : undefined;
    if (!summary || summary.state === "expired") return false;
    if (verb === "redo") return summary.state !== "applied";
    return summary.unsureCount > 0 || (summary.fileCount > 0 && summary.state !== "undone");
  });
  if (!row) throw new Error("No recent turn has such changes. Scroll to the turn that you mean.");
  return { turn: row.turnId };
}

/** Between turns too, the user can take an undo back with Ctrl+Z or rename a file that has marks. */
function followUser(folders: Set<FolderChanges>): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument((document) => {
      const file = pathOf(document);
      if (file) for (const folder of folders) void folder.saved(file);
    }),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      const moves = files.map(({ oldUri, newUri }): [string, string] => [
        realLocation(oldUri.fsPath),
        realLocation(newUri.fsPath),
      ]);
      for (const folder of folders) void folder.renamed(moves);
    }),
  );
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
        actions[action](thread, turnId ? { turn: turnId } : "thread", path),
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
      undoTurn: ({ thread }) => undo(thread, lastChangedTurn(thread, "undo")),
      redoTurn: ({ thread }) => redo(thread, lastChangedTurn(thread, "redo")),
    },
    subscriptions: [
      files,
      new MarkView(files),
      registerMarkCommands(files),
      registerCopies(folders),
      followUser(folders),
    ],
  } satisfies Feature;
}
