import * as vscode from "vscode";
import { type EditorQueries, isNotebook, nameWithCell, type Place } from "../../context";
import { fileAndCell, nameOf, pathOf, underRealFolder, uriInTab, uriOf } from "../shared/paths";

const severities = ["error", "warning", "info"] as const;
const providers = {
  definition: "vscode.executeDefinitionProvider",
  references: "vscode.executeReferenceProvider",
};

const isFile = ({ scheme }: vscode.Uri) => scheme === "file";

/** None for what is neither a file nor a cell of one. */
function placeOf(uri: vscode.Uri, range: vscode.Range): Place[] {
  const file = fileAndCell(uri);
  return file ? [{ ...file, line: range.start.line + 1 }] : [];
}

async function documentAt({ path, cell }: Place): Promise<vscode.TextDocument> {
  const name = nameOf(path);
  const opened = <Document>(opening: Thenable<Document>, kind: string) =>
    Promise.resolve(opening).catch(() => {
      throw new Error(`${name} is missing, or is no ${kind}.`);
    });
  if (!cell && isNotebook(path)) {
    throw new Error(`Name the cell, as in ${nameWithCell(name, 1)}, and count the line from its start.`);
  }
  if (!cell) return opened(vscode.workspace.openTextDocument(uriOf(path)), "text file");
  const notebook =
    vscode.workspace.notebookDocuments.find((each) => pathOf(each) === path) ??
    (await opened(vscode.workspace.openNotebookDocument(uriOf(path)), "notebook"));
  if (cell > notebook.cellCount) throw new Error(`${name} has no cell ${cell}.`);
  return notebook.cellAt(cell - 1).document;
}

/** With the chat in an editor tab there is no active editor, and the one beside it is meant. */
function whereUserIs(): { uri: vscode.Uri; cell?: number; editor?: vscode.TextEditor } | undefined {
  const { activeTextEditor, visibleTextEditors, activeNotebookEditor, visibleNotebookEditors } =
    vscode.window;
  const inText = (editor?: vscode.TextEditor) => editor && { uri: editor.document.uri, editor };
  const inNotebook = (shown?: vscode.NotebookEditor) => {
    if (!shown?.notebook.cellCount) return shown && { uri: shown.notebook.uri };
    const { index, document } = shown.notebook.cellAt(shown.selection.start);
    const editor = visibleTextEditors.find((each) => each.document === document);
    return { uri: shown.notebook.uri, cell: index + 1, editor };
  };
  return (
    inNotebook(activeNotebookEditor) ??
    inText(activeTextEditor) ??
    inText(visibleTextEditors.find(({ document }) => isFile(document.uri))) ??
    inNotebook(visibleNotebookEditors[0])
  );
}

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
            severity === vscode.DiagnosticSeverity.Hint
              ? []
              : placeOf(uri, range).map((place) => ({ ...place, severity: severities[severity], message })),
          ),
        ),
    ),

  async locate(find, at, symbol) {
    const { line } = at;
    const document = await documentAt(at);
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
      return placeOf(uri, range);
    });
  },

  async symbols(query) {
    const found = await vscode.commands.executeCommand<vscode.SymbolInformation[]>(
      "vscode.executeWorkspaceSymbolProvider",
      query,
    );
    return found.flatMap(({ name, kind, location }) =>
      placeOf(location.uri, location.range).map((place) => ({
        ...place,
        name,
        kind: vscode.SymbolKind[kind].toLowerCase(),
      })),
    );
  },

  editors() {
    const { uri: current, cell, editor } = whereUserIs() ?? {};
    const selection = editor && {
      startLine: editor.selection.start.line + 1,
      endLine: editor.selection.end.line + 1,
      text: editor.document.getText(editor.selection),
    };
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const open = tabs.flatMap((tab) => {
      const uri = uriInTab(tab);
      if (!uri || !isFile(uri)) return [];
      const active = current?.toString() === uri.toString();
      return { path: underRealFolder(uri), active, unsaved: tab.isDirty, ...(active && { cell, selection }) };
    });
    return Promise.resolve([...new Map(open.map((each) => [each.path, each])).values()]);
  },
};
