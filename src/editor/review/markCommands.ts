import * as vscode from "vscode";
import { realPath } from "../../base/paths";
import { contentOf, type Hunk, type Mark } from "../../changes";
import { plural } from "../../messages/words";
import { confirm, shortList } from "../shared/dialogs";
import { isSecondClick } from "../shared/doubleClicks";
import { nameOf, pathOf, uriOf } from "../shared/paths";
import { copyUri } from "./copies";
import type { MarkedFile, MarkedFiles } from "./markedFiles";
import { rangeOf } from "./markView";
import { carryOut } from "./undoDialogs";

interface Target extends MarkedFile {
  document: vscode.TextDocument;
  hunk: Hunk;
}

const say = (message: string) => void vscode.window.setStatusBarMessage(message, 4000);

const once =
  (run: (...args: unknown[]) => Promise<void>) =>
  async (...args: unknown[]) => {
    if (!isSecondClick(args[0])) await run(...args);
  };

export function registerMarkCommands(files: MarkedFiles): vscode.Disposable {
  /**
   * A CodeLens passes its hunk's lines and the file's version. The palette and keys use the hunk at the
   * cursor.
   */
  const onHunk =
    (act: (target: Target) => Promise<unknown>) =>
    async (uri?: unknown, key?: unknown, version?: unknown) => {
      const editor = vscode.window.activeTextEditor;
      const named = uri instanceof vscode.Uri && Array.isArray(key);
      const document = named ? await vscode.workspace.openTextDocument(uri) : editor?.document;
      const file = document && files.of(document);
      const hunk = (document ? await files.hunksOf(document) : []).find((each) =>
        named
          ? each.key.join() === key.join() && (version === undefined || version === file?.mark.after)
          : editor && rangeOf(editor.document, each).contains(editor.selection.active),
      );
      if (document && file && hunk) await act({ ...file, document, hunk });
      else say("There is no unreviewed change here.");
    };

  const onFile = (act: (chosen: MarkedFile[]) => Promise<void>) => async (uri?: unknown) => {
    const { fsPath } = uri instanceof vscode.Uri ? uri : (vscode.window.activeTextEditor?.document.uri ?? {});
    const file = fsPath && realPath(fsPath);
    const chosen = files.all.filter(({ mark }) => mark.path === file);
    if (chosen.length > 0) await act(chosen);
    else say("There is no unreviewed change in this file.");
  };

  const commands = {
    keepHunk: once(onHunk(({ marks, mark, hunk }) => marks.keep([mark], hunk))),
    undoHunk: once(
      onHunk(async ({ marks, mark, hunk }) => {
        if (mark.before !== null || (await confirmUndo([{ marks, mark }]))) {
          await carryOut("Undo", (options) => marks.undo([mark], hunk, options));
        }
      }),
    ),
    showOldLines: onHunk(showOldLines),
    nextHunk: () => goToHunk(files, 1),
    previousHunk: () => goToHunk(files, -1),
    keepFile: once(onFile(keep)),
    undoFile: once(onFile(undo)),
    keepAll: () => keep(files.all),
    undoAll: async () => {
      for (const [marks] of byFolder(files.all)) await marks.dropReverted();
      if (files.all.length > 0) await undo(files.all);
      else say("There are no unreviewed changes.");
    },
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`codexThreads.${name}`, run),
    ),
  );
}

const byFolder = (chosen: MarkedFile[]) =>
  [...new Set(chosen.map(({ marks }) => marks))].map(
    (marks) => [marks, chosen.filter((file) => file.marks === marks).map(({ mark }) => mark)] as const,
  );

async function keep(chosen: MarkedFile[]): Promise<void> {
  for (const [marks, ofFolder] of byFolder(chosen)) await marks.keep(ofFolder);
}

async function undo(chosen: MarkedFile[]): Promise<void> {
  // Confirm first, unless VS Code's own Undo could reverse this, which it can only for edits to one file.
  const needsAsking = chosen.length > 1 || chosen.some(({ mark }) => fateOf(mark));
  if (needsAsking && !(await confirmUndo(chosen))) return;
  for (const [marks, ofFolder] of byFolder(chosen)) {
    await carryOut("Undo", (options) => marks.undo(ofFolder, undefined, options));
  }
}

const fateOf = ({ before, movedFrom }: Mark) =>
  movedFrom ? ` (back to ${nameOf(movedFrom)})` : before ? "" : " (will be deleted)";

function confirmUndo(chosen: MarkedFile[]): Promise<boolean> {
  const detail = shortList(chosen.map(({ mark }) => nameOf(mark.path) + fateOf(mark)));
  const message = `Undo the unreviewed changes in ${plural(chosen.length, "file")}?`;
  return confirm(message, detail, "Undo");
}

async function showOldLines({ document, mark, hunk }: Target): Promise<void> {
  if (hunk.oldLines.length === 0) {
    say("Codex only added lines here.");
    return;
  }
  const last = hunk.oldStart + hunk.oldLines.length - 1;
  const range = new vscode.Range(hunk.oldStart, 0, last, hunk.oldLines.at(-1)?.trimEnd().length ?? 0);
  const location = new vscode.Location(copyUri(mark.path, contentOf(mark.before)), range);
  const { end } = rangeOf(document, hunk);
  await vscode.commands.executeCommand("editor.action.peekLocations", document.uri, end, [location], "peek");
}

/** Goes to the next or previous hunk, continuing through the other files and wrapping around. */
async function goToHunk(files: MarkedFiles, direction: 1 | -1): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const here = (editor && pathOf(editor.document)) ?? "";
  const inOrder = <T>(list: T[]) => (direction > 0 ? list : list.toReversed());
  const paths = inOrder(files.all.filter(({ mark }) => mark.after !== null).map(({ mark }) => mark.path));
  const next = paths.indexOf(here) + 1;

  const reveal = async (document: vscode.TextDocument, fromLine?: number) => {
    const ranges = inOrder(await files.hunksOf(document)).map((hunk) => rangeOf(document, hunk));
    const start = ranges.find(
      (range) => fromLine === undefined || (range.start.line - fromLine) * direction > 0,
    )?.start;
    if (start) await vscode.window.showTextDocument(document, { selection: new vscode.Range(start, start) });
    return start !== undefined;
  };
  if (editor && (await reveal(editor.document, editor.selection.active.line))) return;
  for (const file of [...paths.slice(next), ...paths.slice(0, next)]) {
    const document = await vscode.workspace.openTextDocument(uriOf(file)).then(undefined, () => undefined);
    if (document && (await reveal(document))) return;
  }
  say("There are no more changes to review.");
}
