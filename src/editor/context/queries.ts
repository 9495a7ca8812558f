import * as vscode from "vscode";
import type { EditorQueries } from "../../context";
import { underRealFolder, uriOf } from "../shared/paths";

const severities = ["error", "warning", "info"] as const;
const providers = {
  definition: "vscode.executeDefinitionProvider",
  references: "vscode.executeReferenceProvider",
};

const isFile = ({ scheme }: vscode.Uri) => scheme === "file";
const placeOf = (uri: vscode.Uri, range: vscode.Range) => ({
  path: underRealFolder(uri),
  line: range.start.line + 1,
});

/** Where a symbol stands on a line as a whole word, or else at all. Of `a.b`, that is where `b` stands. */
function columnOf(line: string, symbol: string): number | undefined {
  const isWord = (character = "") => /[\p{L}\p{N}_$]/u.test(character);
  const columns: number[] = [];
  for (let at = line.indexOf(symbol); at >= 0; at = line.indexOf(symbol, at + 1)) columns.push(at);
  const column =
    columns.find((at) => !isWord(line[at - 1]) && !isWord(line[at + symbol.length])) ?? columns[0];
  return column === undefined ? undefined : column + symbol.lastIndexOf(".") + 1;
}

export const editorQueries: EditorQueries = {
  diagnostics: () =>
    Promise.resolve(
      vscode.languages
        .getDiagnostics()
        .flatMap(([uri, diagnostics]) =>
          diagnostics.flatMap(({ range, severity, message }) =>
            isFile(uri) && severity !== vscode.DiagnosticSeverity.Hint
              ? { ...placeOf(uri, range), severity: severities[severity], message }
              : [],
          ),
        ),
    ),

  async locate(find, { path, line }, symbol) {
    const document = await vscode.workspace.openTextDocument(uriOf(path)).then(undefined, () => {
      throw new Error(`${vscode.workspace.asRelativePath(uriOf(path))} is missing, or is no text file.`);
    });
    const column = line <= document.lineCount ? columnOf(document.lineAt(line - 1).text, symbol) : undefined;
    if (column === undefined) return undefined;
    const found = await vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[]>(
      providers[find],
      document.uri,
      new vscode.Position(line - 1, column),
    );
    return found.flatMap((one) => {
      const [uri, range] =
        "uri" in one ? [one.uri, one.range] : [one.targetUri, one.targetSelectionRange ?? one.targetRange];
      return isFile(uri) ? placeOf(uri, range) : [];
    });
  },

  async symbols(query) {
    const found = await vscode.commands.executeCommand<vscode.SymbolInformation[]>(
      "vscode.executeWorkspaceSymbolProvider",
      query,
    );
    return found
      .filter(({ location }) => isFile(location.uri))
      .map(({ name, kind, location }) => ({
        ...placeOf(location.uri, location.range),
        name,
        kind: vscode.SymbolKind[kind].toLowerCase(),
      }));
  },

  editors() {
    // With the chat in an editor tab there is no active text editor, and the one beside it is meant.
    const current =
      vscode.window.activeTextEditor ??
      vscode.window.visibleTextEditors.find(({ document }) => isFile(document.uri));
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const open = tabs.flatMap(({ input, isDirty }) => {
      const uri =
        input instanceof vscode.TabInputTextDiff
          ? input.modified
          : input instanceof vscode.TabInputText && input.uri;
      if (!uri || !isFile(uri)) return [];
      const active = current?.document.uri.toString() === uri.toString();
      const selection = active
        ? {
            startLine: current.selection.start.line + 1,
            endLine: current.selection.end.line + 1,
            text: current.document.getText(current.selection),
          }
        : undefined;
      return { path: uri.fsPath, active, unsaved: isDirty, selection };
    });
    return Promise.resolve([...new Map(open.map((editor) => [editor.path, editor])).values()]);
  },
};
