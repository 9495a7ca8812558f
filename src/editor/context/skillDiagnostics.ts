import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { decodeText } from "../../base/text";
import type { FolderContext } from "../../context";
import { uriOf } from "../shared/paths";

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
    const uri = uriOf(problem.path);
    const document = vscode.workspace.textDocuments.find((open) => open.uri.fsPath === uri.fsPath);
    if (document?.isDirty) await document.save();
    const decoded = decodeText(await readFile(problem.path));
    if (decoded) await writeFile(problem.path, decoded.text);
    // An open editor would read the new bytes, and save them, in the old encoding.
    if (document) await vscode.workspace.openTextDocument(uri, { encoding: "utf8" });
    this.refresh();
  }
}
