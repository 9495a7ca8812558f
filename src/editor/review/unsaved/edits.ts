import * as vscode from "vscode";
import { diffLines, markBoth, mergeText, splitLines } from "../../../changes";
import { eolOf, withLf } from "./fileText";

type Document = vscode.TextDocument;

/**
 * The document's text with the change from `base` to `theirs` merged in. Line endings are ignored, and come out as
 * LF.
 */
export const mergedText = (document: Document, base: string, theirs: string, theirName: string) =>
  mergeText(withLf(base), withLf(document.getText()), withLf(theirs), markBoth(theirName));

/**
 * The edits that give the document this text. They touch only the lines that differ, so that the cursor stays in
 * place.
 */
function editsTo(document: Document, text: string): vscode.TextEdit[] {
  const lines = splitLines(text);
  let shift = 0;
  return diffLines(splitLines(withLf(document.getText())), lines).map(({ start, end, length }) => {
    const replacement = lines.slice(start + shift, start + shift + length).join("");
    shift += length - (end - start);
    return new vscode.TextEdit(document.validateRange(new vscode.Range(start, 0, end, 0)), replacement);
  });
}

function apply(document: Document, edits: vscode.TextEdit[], eol?: vscode.EndOfLine): Thenable<boolean> {
  // Prefer the editor's own edit. `applyEdit` is slower, and VS Code refuses it if a keystroke comes first, so
  // steady typing would block it.
  const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
  if (editor) {
    return editor.edit((builder) => {
      for (const { range, newText } of edits) builder.replace(range, newText);
      if (eol) builder.setEndOfLine(eol);
    });
  }
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, eol ? [...edits, vscode.TextEdit.setEndOfLine(eol)] : edits);
  return vscode.workspace.applyEdit(edit);
}

/**
 * Applies to a document what changed from `base` to `theirs`, as one step of its Undo. VS Code refuses
 * an edit that a keystroke has overtaken, or whose editor has just given way to another tab.
 */
export async function mergeInto(
  document: Document,
  base: string,
  theirs: string,
): Promise<"clean" | "marked" | "refused"> {
  const { merged, clean } = mergedText(document, base, theirs, "Codex");
  const edits = editsTo(document, merged);
  const theirEol = eolOf(theirs);
  const eol = eolOf(base) === document.eol && theirEol !== document.eol ? theirEol : undefined;
  const accepted =
    (edits.length === 0 && !eol) || (await apply(document, edits, eol).then(undefined, () => false));
  if (!accepted) return "refused";
  return clean ? "clean" : "marked";
}
