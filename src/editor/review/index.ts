import * as vscode from "vscode";
import { realLocation } from "../../base/paths";
import type { FolderChanges, Mark, Scope } from "../../changes";
import type { ActionArgs } from "../../messages/actions";
import type { Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import { type Feature, textOf } from "../chat/feature";
import { returningFocus } from "../chat/focus";
import { pathOf, worktreeAt } from "../shared/paths";
import type { Sessions } from "../shared/sessions";
import { registerCopies, showComparisons } from "./copies";
import { TurnErrors } from "./errors";
import { registerMarkCommands } from "./marks/commands";
import { markInExplorer } from "./marks/explorer";
import { MarkedFiles } from "./marks/files";
import { OldLines } from "./marks/oldLines";
import { registerOriginals } from "./marks/originals";
import { showPosition } from "./marks/position";
import { Steps } from "./marks/steps";
import { Tour } from "./marks/tour";
import { MarkView } from "./marks/view";
import { askToRewind } from "./rewind";
import { type BeginReview, showCurrent, showHistory } from "./showChanges";
import { carryOut } from "./undoDialogs";

const undo = ({ changes }: Thread, scope: Scope, ask = false) =>
  carryOut("Undo", (options) => changes.undo(scope, { ...options, ask }));
const redo = ({ changes }: Thread, scope: Scope) =>
  carryOut("Redo", (options) => changes.redo(scope, options));

const turnActions = {
  show: (thread: Thread, scope: Scope) => showHistory(thread, scope, false),
  showUnsure: (thread: Thread, scope: Scope) => showHistory(thread, scope, true),
  undo,
  undoSome: (thread: Thread, scope: Scope) => undo(thread, scope, true),
  redo,
};

/** As in the editor, a file's Undo leaves what has been kept of it, for as long as anything else is left. */
function undoListed(thread: Thread, path: string | undefined): Promise<boolean> {
  const { review } = thread.changes;
  const scope = review.scope(path);
  const mark = review.unreviewed.find((each) => each.path === path);
  // A mark that has another thread's changes too would take those along.
  if (!mark?.changes.every(({ id }) => scope.changes.has(id))) return undo(thread, scope);
  return carryOut("Undo", (options) => thread.checkout.changes.marks.undo([mark], undefined, options));
}

function commitStep({ commit }: Thread, step: ActionArgs<"commit">): unknown {
  switch (step.step) {
    case "type":
      return commit.setMessage(step.message);
    case "choose":
      return commit.choose(step.path, step.way);
    case "confirm":
      return commit.confirm(step.message);
    default:
      return commit[step.step]();
  }
}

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
  const saved = (document: vscode.TextDocument | vscode.NotebookDocument) => {
    const file = pathOf(document);
    if (file) for (const folder of folders) void folder.saved(file);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(saved),
    vscode.workspace.onDidSaveNotebookDocument(saved),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      const moves = files.map(({ oldUri, newUri }): [string, string] => [
        realLocation(oldUri.fsPath),
        realLocation(newUri.fsPath),
      ]);
      for (const folder of folders) void folder.renamed(moves);
    }),
  );
}

/** Seeing what Codex changed, and keeping it, taking it back or committing it. */
export function reviewFeature({ sessions, chats }: { sessions: Sessions; chats: Chats }) {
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

  const errors = new TurnErrors(sessions, chats);
  const steps = new Steps(chats.onFocus);
  const oldLines = new OldLines(files, steps);
  const tour = new Tour(files, steps, oldLines);
  const beginReview: BeginReview = async (isWanted) =>
    (await steps.run(() => tour.begin(files.all.filter(({ mark }) => isWanted(mark))))) ?? true;
  const listActions = {
    show: (thread: Thread, path?: string) => showCurrent(thread, beginReview, path),
    showUnsure: (thread: Thread, path?: string) =>
      showHistory(thread, thread.changes.review.scope(), true, path),
    keep: ({ changes }: Thread, path?: string) => changes.review.keep(path),
    undo: undoListed,
    redo: (thread: Thread, path?: string) => redo(thread, thread.changes.review.scope(path)),
  };

  const feature = {
    actions: {
      turnChanges: ({ thread }, { turnId, action }) => turnActions[action](thread, { turn: turnId }),
      review: ({ thread }, { action, path }) => listActions[action](thread, path),
      fixErrors: async ({ chat, thread }, { turnId }) => {
        errors.fix(thread, turnId);
        await chat.revealLatest();
      },
      commit: ({ thread }, step) => commitStep(thread, step),
      rewind: ({ chat, thread }, { turnId }) =>
        returningFocus(chat, async () => {
          if (await askToRewind(thread, turnId)) await chat.reveal();
        }),
    },
    threadCommands: {
      async reviewChanges({ thread }, file) {
        await thread.changes.settled();
        // An edit in place leaves marks while the chat is on another thread.
        const isElsewhere = !thread.changes.review.list && !textOf(file);
        const isHere = ({ path }: Mark) => worktreeAt(path) === thread.checkout.worktree;
        if (isElsewhere && (await beginReview(isHere))) return;
        await listActions.show(thread, textOf(file));
      },
      async commit({ chat, thread }, message) {
        await thread.commit.begin(textOf(message));
        await chat.reveal("commit");
      },
      undoThread: ({ thread }) => undo(thread, "thread"),
      redoThread: ({ thread }) => redo(thread, "thread"),
      undoTurn: ({ thread }) => undo(thread, lastChangedTurn(thread, "undo")),
      redoTurn: ({ thread }) => redo(thread, lastChangedTurn(thread, "redo")),
    },
    subscriptions: [
      files,
      errors,
      new MarkView(files),
      oldLines,
      steps,
      registerMarkCommands({ files, steps, tour, oldLines }),
      registerOriginals(files),
      markInExplorer(files),
      showPosition(files),
      registerCopies(folders),
      followUser(folders),
    ],
  } satisfies Feature;
  return { ...feature, lent: { beginReview, carryOut, showComparisons } };
}
