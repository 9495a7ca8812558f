import path from "node:path";
import * as vscode from "vscode";
import { realPath } from "../../../base/paths";
import { uriOf } from "../../shared/paths";
import type { MarkedFiles } from "./files";
import { originalUri } from "./originals";
import type { Steps } from "./steps";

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
  private pending: vscode.Disposable | undefined;
  private readonly subscription: vscode.Disposable;
  private readonly provider: vscode.QuickDiffProvider = {
    provideOriginalResource: (uri) =>
      uri.scheme === "file" && this.files.at(realPath(uri.fsPath)) ? originalUri(uri) : undefined,
  };

  constructor(
    private readonly files: MarkedFiles,
    private readonly steps: Steps,
  ) {
    this.subscription = files.onDidChange(() => this.update());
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
    this.cancel();
    this.getAheadOfGit();
    const [{ selection }, { version }] = [editor, editor.document];
    const isUnchanged = () =>
      this.pending === pending &&
      vscode.window.activeTextEditor === editor &&
      editor.selection.isEqual(selection) &&
      editor.document.version === version;
    const timer = setTimeout(
      () => void this.steps.run(async () => (isUnchanged() ? this.show(editor) : undefined)),
      COMPARED_AFTER_MS,
    );
    const pending = (this.pending = new vscode.Disposable(() => clearTimeout(timer)));
  }

  async hide(): Promise<void> {
    this.cancel();
    await command("closeQuickDiff");
  }

  dispose(): void {
    this.cancel();
    this.subscription.dispose();
    this.control?.scm.dispose();
  }

  private cancel(): void {
    this.pending?.dispose();
    this.pending = undefined;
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
