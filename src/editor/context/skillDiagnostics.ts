import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { decode, type FolderContext } from "../../context";
import { showWarning } from "../shared/dialogs";
import { isUnsaved, nameOf, pathOf, uriOf } from "../shared/paths";
import { editorCodec } from "../shared/textCodec";

const SOURCE = "Codex Threads";
const FIX_COMMAND = "codexThreads.saveSkillAsUtf8";

/** Shows broken skills in Problems, with a quick fix where the encoding is to blame. */
export class SkillDiagnostics implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("codexThreads.skills");
  private readonly folders = new Set<FolderContext>();
  private readonly subscriptions = vscode.Disposable.from(
    this.collection,
    vscode.commands.registerCommand(FIX_COMMAND, (file: unknown) => this.saveAsUtf8(file)),
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file", pattern: "**/SKILL.md" },
      { provideCodeActions: (document) => this.fixesFor(document.uri) },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    vscode.workspace.onDidSaveTextDocument(({ fileName }) => {
      if (path.basename(fileName) === "SKILL.md") this.refresh();
    }),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("files")) this.refresh();
    }),
  );

  watch(folder: FolderContext): vscode.Disposable {
    this.folders.add(folder);
    const subscription = folder.onSkillProblems(() => this.show());
    this.show();
    return new vscode.Disposable(() => {
      subscription.dispose();
      if (this.folders.delete(folder)) this.show();
    });
  }

  dispose(): void {
    this.folders.clear();
    this.subscriptions.dispose();
  }

  private get problems() {
    return [...this.folders].flatMap((folder) => folder.skillProblems);
  }

  private show(): void {
    this.collection.clear();
    for (const problem of this.problems) {
      const diagnostic = new vscode.Diagnostic(new vscode.Range(0, 0, 0, 3), problem.message);
      this.collection.set(uriOf(problem.path), [Object.assign(diagnostic, { source: SOURCE })]);
    }
  }

  private refresh(): void {
    for (const folder of this.folders) folder.refreshSkills();
  }

  private fixesFor(uri: vscode.Uri): vscode.CodeAction[] {
    const problem = this.problems.find((one) => one.fixable && uriOf(one.path).fsPath === uri.fsPath);
    if (!problem) return [];
    const fix = new vscode.CodeAction("Save as UTF-8 without a BOM", vscode.CodeActionKind.QuickFix);
    fix.command = { title: fix.title, command: FIX_COMMAND, arguments: [problem.path] };
    fix.diagnostics = [...(this.collection.get(uri) ?? [])];
    fix.isPreferred = true;
    return [fix];
  }

  private async saveAsUtf8(file: unknown): Promise<void> {
    const problem = this.problems.find((one) => one.fixable && one.path === file);
    if (!problem) return;
    const refusal = await convertToUtf8(problem.path);
    if (refusal) void showWarning(`${nameOf(problem.path)} was not changed: ${refusal}`);
    this.refresh();
  }
}

/** Writes only a text that is certain and that the user sees. Otherwise it resolves to why not, and the next step. */
async function convertToUtf8(file: string): Promise<string | undefined> {
  const bytes = readFileSync(file);
  const decoded = await decode(bytes, file, editorCodec);
  // From here to the write nothing is awaited, so no keystroke or save can come between.
  const documents = vscode.workspace.textDocuments.filter((open) => pathOf(open) === file);
  const byHand = 'Once it reads right in the editor, use "Save with Encoding" and UTF-8.';
  if (documents.some((open) => isUnsaved(open))) return `it has unsaved edits. ${byHand}`;
  if (!bytes.equals(readFileSync(file))) return "it has just been written. Try again.";
  if (decoded?.savedAs === "utf8") return "it is UTF-8 already.";
  if (!decoded?.convertible) return `its encoding is not certain. ${byHand}`;
  const lines = (text: string) => text.replace(/\r\n?/g, "\n");
  if (documents.some((open) => lines(open.getText()) !== lines(decoded.editorText))) {
    return `its editor does not show it in the encoding that files.encoding names. ${byHand}`;
  }
  writeFileSync(file, decoded.editorText);
  // An open editor would read the new bytes, and save them, in the old encoding.
  for (const { uri } of documents) await vscode.workspace.openTextDocument(uri, { encoding: "utf8" });
  return undefined;
}
