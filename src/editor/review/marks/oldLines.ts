import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { realPath } from "../../../base/paths";
import { uriOf } from "../../shared/paths";
import type { MarkedFiles } from "./files";
import { gitHasStarted } from "./gitExtension";
import { originalText, originalUri } from "./originals";
import { editorShows, type Steps } from "./steps";

const LISTED_FILES = 1000;
/**
 * VS Code compares a file 200 ms after either side has changed, and does not say when it is done. A peek that is open
 * by then jumps to another change.
 */
const COMPARED_AFTER_MS = 450;

const command = (id: string) => vscode.commands.executeCommand(id).then(undefined, () => undefined);

/**
 * Shows old lines in place, with VS Code's own gutter marks and red and green peek. Only a source control can provide
 * those, so there is one for as long as anything is unreviewed.
 */
export class OldLines implements vscode.Disposable {
  private control: { scm: vscode.SourceControl; group: vscode.SourceControlResourceGroup } | undefined;
  private isAheadOfGit = false;
  /** Stands for the peek that is about to open. */
  private pending: symbol | undefined;
  private subscription: vscode.Disposable | undefined;
  private isDisposed = false;
  private readonly provider: vscode.QuickDiffProvider = {
    provideOriginalResource: (uri) =>
      uri.scheme === "file" && this.files.at(realPath(uri.fsPath)) ? originalUri(uri) : undefined,
  };

  constructor(
    private readonly files: MarkedFiles,
    private readonly steps: Steps,
  ) {
    // While no plain file is active, the status bar shows the first source control, and that has to be Git's branch.
    void gitHasStarted().then(() => {
      if (this.isDisposed) return;
      this.subscription = files.onDidChange(() => this.update());
      this.update();
    });
  }

  /** Opens the peek for the change at the cursor, and leaves the cursor where it is. */
  async show(editor: vscode.TextEditor): Promise<void> {
    const { selection } = editor;
    await this.hide();
    await command("editor.action.dirtydiff.next");
    editor.selection = selection;
  }

  /** The same once VS Code has caught up with a Keep or a newly opened file, unless the user has moved on by then. */
  showSoon(editor: vscode.TextEditor): void {
    this.getAheadOfGit();
    const [{ selection }, { version }] = [editor, editor.document];
    const isUnchanged = () =>
      this.pending === pending &&
      vscode.window.activeTextEditor === editor &&
      editor.selection.isEqual(selection) &&
      editor.document.version === version;
    const pending = (this.pending = Symbol());
    void this.compared(editor.document).then(async () => {
      if (isUnchanged()) await this.steps.run(async () => (isUnchanged() ? this.show(editor) : undefined));
    });
  }

  async hide(): Promise<void> {
    this.cancel();
    await command("closeQuickDiff");
  }

  dispose(): void {
    this.cancel();
    this.isDisposed = true;
    this.subscription?.dispose();
    this.control?.scm.dispose();
  }

  private cancel(): void {
    this.pending = undefined;
  }

  /** Resolves once VS Code has the document's old lines as they are now, and has had its time to compare them. */
  private async compared(document: vscode.TextDocument): Promise<void> {
    const [uri, text] = [originalUri(document.uri).toString(), await originalText(this.files, document)];
    await editorShows(() =>
      vscode.workspace.textDocuments.every((each) => each.uri.toString() !== uri || each.getText() === text),
    );
    await sleep(COMPARED_AFTER_MS);
  }

  /** Of two providers' changes on the same lines, the peek shows that of the one that came last. */
  private getAheadOfGit(): void {
    if (this.isAheadOfGit || !this.control) return;
    this.isAheadOfGit = true;
    this.control.scm.quickDiffProvider = undefined;
    this.control.scm.quickDiffProvider = this.provider;
  }

  private update(): void {
    const marks = this.files.all.map(({ mark }) => mark);
    if (!marks[0]) {
      this.control?.scm.dispose();
      [this.control, this.isAheadOfGit] = [undefined, false];
      return;
    }
    this.control ??= this.create(marks[0].path);
    this.control.group.resourceStates = marks.slice(0, LISTED_FILES).map(({ path: file, after }) => {
      const resourceUri = uriOf(file);
      return {
        resourceUri,
        decorations: { strikeThrough: after === null },
        command: { title: "Review", command: "codexThreads.reviewFile", arguments: [resourceUri] },
      };
    });
  }

  /** With the workspace folder as its root, it could take the place of Git's branch in the status bar. */
  private create(file: string) {
    const scm = vscode.scm.createSourceControl(
      "codexThreads",
      "Codex Threads",
      vscode.Uri.file(path.parse(file).root),
    );
    Object.assign(scm, { count: 0, quickDiffProvider: this.provider });
    scm.inputBox.visible = false;
    return { scm, group: scm.createResourceGroup("unreviewed", "Unreviewed") };
  }
}
