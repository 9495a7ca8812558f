import * as vscode from "vscode";
import { isInWorkspace, underRealFolder } from "../shared/paths";

/** What "Fix with Codex" is about. */
export class Faults {
  constructor(
    readonly document: vscode.TextDocument,
    readonly diagnostics: readonly vscode.Diagnostic[],
  ) {}
}

const isFault = ({ severity }: vscode.Diagnostic) => severity <= vscode.DiagnosticSeverity.Warning;

export function faultsAtCursor(): Faults | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  const here = ({ range }: vscode.Diagnostic) =>
    range.start.line <= selection.end.line && range.end.line >= selection.start.line;
  return new Faults(document, vscode.languages.getDiagnostics(document.uri).filter(isFault).filter(here));
}

export function offerFixes(): vscode.Disposable {
  const kind = vscode.CodeActionKind.QuickFix;
  const provider: vscode.CodeActionProvider = {
    provideCodeActions(document, _range, { diagnostics }) {
      const faults = diagnostics.filter(isFault);
      if (!faults.length || !vscode.workspace.isTrusted || !isInWorkspace(underRealFolder(document.uri))) {
        return [];
      }
      const title = "Fix with Codex";
      const command = { title, command: "codexThreads.fix", arguments: [new Faults(document, faults)] };
      return [Object.assign(new vscode.CodeAction(title, kind), { diagnostics: faults, command })];
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, {
    providedCodeActionKinds: [kind],
  });
}
