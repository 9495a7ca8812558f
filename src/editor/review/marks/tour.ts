import path from "node:path";
import * as vscode from "vscode";
import { contentOf, type Hunk, type Mark } from "../../../changes";
import { rangeOf } from "../../shared/lines";
import { nameOf, pathOf, uriOf } from "../../shared/paths";
import { copyUri } from "../copies";
import { type Cursor, fileInReviewDiff, isOnScreen, readCursor, reviewDiffs } from "./cursor";
import type { MarkedFile, MarkedFiles } from "./files";
import type { OldLines } from "./oldLines";
import { absentUri, originalUri } from "./originals";
import { editorShows, type Steps } from "./steps";

export const say = (message: string) => void vscode.window.setStatusBarMessage(message, 4000);

/** Takes the user from one unreviewed change to the next, in the ordinary editor or from diff to diff. */
export class Tour {
  /** A file with no lines to show gets a diff in any case. The review then goes on as it was before that. */
  private isInDiffByChoice = true;

  constructor(
    private readonly files: MarkedFiles,
    private readonly steps: Steps,
    private readonly oldLines: OldLines,
  ) {}

  /** Opens the first of these files' changes in a diff. False if they have none. */
  async begin(among: MarkedFile[]): Promise<boolean> {
    for (const file of among) if (await this.enter(file, { inDiff: true, direction: 1 })) return true;
    return false;
  }

  /** Goes on through all files of the cursor's worktree, or else of the folders, and wraps around. */
  async step(direction: 1 | -1): Promise<void> {
    const cursor = await readCursor(this.files);
    const { hunks = [], index = -1, line = 0 } = cursor ?? {};
    const hunk =
      index >= 0
        ? hunks[index + direction]
        : direction > 0
          ? hunks.find(({ lines }) => lines[0] > line)
          : hunks.findLast(({ lines }) => lines[0] < line);
    if (cursor?.editor && hunk) await this.reveal(cursor.editor, hunk, !!cursor.diff);
    else if (!(await this.leave(cursor, this.files.beside(cursor?.path), direction))) {
      say("There are no more changes to review.");
    }
  }

  /** Goes to a change that is on screen, or else back to the one at the cursor, or else to the next. */
  async look(cursor: Cursor | undefined): Promise<void> {
    const { editor, hunks = [], index = -1, line = 0 } = cursor ?? {};
    const onScreen = hunks.filter((hunk) => isOnScreen(editor, hunk));
    const hunk = onScreen.find(({ lines }) => lines[0] > line) ?? onScreen[0] ?? hunks[index];
    if (editor && hunk) await this.reveal(editor, hunk, !!cursor?.diff);
    else await this.step(1);
  }

  /** After a Keep or an Undo of the hunk at `index`. It stays with the changes of the threads that had made that one. */
  async moveOn(from: Cursor, { threads }: Mark, index: number): Promise<void> {
    const { editor, diff } = from;
    const hunk = editor && (await this.files.hunksOf(editor.document))[index];
    if (hunk) return this.reveal(editor, hunk, !!diff);
    const rest = this.files
      .beside(from.path)
      .filter(({ mark }) => mark.threads.some((key) => threads.includes(key)));
    if (await this.leave(from, rest, 1)) return;
    await this.close(from);
    say("$(check) All of these changes are reviewed.");
  }

  private async leave(from: Cursor | undefined, files: MarkedFile[], direction: 1 | -1): Promise<boolean> {
    const inOrder = direction > 0 ? files : files.toReversed();
    const isAhead = ({ mark }: MarkedFile) =>
      !from || (direction > 0 ? mark.path > from.path : mark.path < from.path);
    const inDiff = !!from?.diff && this.isInDiffByChoice;
    for (const file of [...inOrder.filter(isAhead), ...inOrder.filter((each) => !isAhead(each))]) {
      if (!(await this.enter(file, { inDiff, direction }))) continue;
      if (from && from.path !== file.mark.path) await this.close(from);
      return true;
    }
    return false;
  }

  /** False if the file turns out to have nothing left to review. */
  private async enter(
    { marks, mark }: MarkedFile,
    how: { inDiff: boolean; direction: 1 | -1 },
  ): Promise<boolean> {
    const uri = uriOf(mark.path);
    const document = mark.after
      ? await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined)
      : undefined;
    const hunk = document && (await this.files.hunksOf(document)).at(how.direction > 0 ? 0 : -1);
    if (!hunk) await marks.dropReverted([mark]);
    if (!this.files.at(mark.path)) return false;
    if (this.steps.isInterrupted) return true;
    this.isInDiffByChoice = how.inDiff;

    if (!hunk) await this.showWhole(mark);
    else {
      const { start } = rangeOf(document, hunk.lines);
      const options = { selection: new vscode.Range(start, start) };
      if (how.inDiff) await this.showDiff(mark, originalUri(uri), uri, options);
      else await vscode.window.showTextDocument(document, options);
      await editorShows(() => vscode.window.activeTextEditor?.document === document);
      const editor = vscode.window.activeTextEditor;
      if (editor && pathOf(editor.document) === mark.path) await this.reveal(editor, hunk, how.inDiff);
    }
    return true;
  }

  private async reveal(editor: vscode.TextEditor, hunk: Hunk, inDiff: boolean): Promise<void> {
    if (this.steps.isInterrupted) return;
    if (inDiff && vscode.window.activeTextEditor !== editor) {
      await vscode.commands.executeCommand("workbench.action.compareEditor.focusPrimarySide");
      await editorShows(() => vscode.window.activeTextEditor === editor);
    }
    const range = rangeOf(editor.document, hunk.lines);
    editor.selection = new vscode.Selection(range.start, range.start);
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    if (!inDiff && hunk.oldLines.length > 0) this.oldLines.showSoon(editor);
    await editorShows(() => isOnScreen(editor, hunk));
  }

  /** For a file that was deleted or only moved, or cannot be compared by line. */
  private showWhole(mark: Mark): Promise<void> {
    const uri = uriOf(mark.path);
    const [before, after] = [contentOf(mark.before), contentOf(mark.after)];
    return this.showDiff(
      mark,
      before ? copyUri(mark.path, before) : absentUri(uri),
      after ? uri : absentUri(uri),
    );
  }

  private async showDiff(
    mark: Mark,
    left: vscode.Uri,
    right: vscode.Uri,
    options?: vscode.TextDocumentShowOptions,
  ) {
    const what = mark.movedFrom
      ? `moved from ${nameOf(mark.movedFrom)}`
      : mark.after
        ? "unreviewed"
        : "deleted";
    const folder = path.posix.dirname(nameOf(mark.path));
    const title = `${path.basename(mark.path)} (${[folder !== "." && folder, what].filter(Boolean).join(", ")})`;
    reviewDiffs.set(title, mark.path);
    await vscode.commands.executeCommand("vscode.diff", left, right, title, options);
    await editorShows(() => {
      const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
      return !!tab && fileInReviewDiff(tab) === mark.path;
    });
  }

  /** A diff with nothing left in it would only be in the way. */
  private async close({ path: file }: Cursor): Promise<void> {
    if (this.files.at(file) || this.steps.isInterrupted) return;
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const done = tabs.filter((tab) => fileInReviewDiff(tab) === file && !tab.isDirty);
    if (done.length > 0) await vscode.window.tabGroups.close(done).then(undefined, () => undefined);
    for (const { label } of done) reviewDiffs.delete(label);
  }
}
