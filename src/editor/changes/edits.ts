import * as vscode from "vscode";
import { diffLines, markBoth, mergeText, sameLines, splitLines } from "../../changes";

/** VS Code refuses an edit that a keystroke has overtaken, so each is tried again on the newer text. */
const ATTEMPTS = 100;

async function untilAccepted(
  { fileName }: vscode.TextDocument,
  edit: () => Thenable<boolean>,
): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) if (await edit()) return;
  throw new Error(`${fileName} refused the edit`);
}

/** Only of the lines that differ, so that the cursor stays. */
function editsTo(document: vscode.TextDocument, text: string): vscode.TextEdit[] {
  const lines = splitLines(text);
  let shift = 0;
  return diffLines(splitLines(document.getText()), lines).map(({ start, end, length }) => {
    const replacement = lines.slice(start + shift, start + shift + length).join("");
    shift += length - (end - start);
    return new vscode.TextEdit(document.validateRange(new vscode.Range(start, 0, end, 0)), replacement);
  });
}

const applyIn = (editor: vscode.TextEditor, edits: vscode.TextEdit[]) =>
  editor.edit((builder) => edits.forEach(({ range, newText }) => builder.replace(range, newText)));

/** Applies to a document what changed from `base` to `theirs`. False if that left conflict markers. */
export async function mergeInto(
  document: vscode.TextDocument,
  base: string,
  theirs: string,
): Promise<boolean> {
  let clean = true;
  await untilAccepted(document, async () => {
    const result = mergeText(base, document.getText(), theirs, markBoth("Codex"));
    const edits = editsTo(document, result.merged);
    ({ clean } = result);
    if (edits.length === 0) return true;
    // An edit of the workspace takes a detour through a worker, which steady typing would always overtake.
    const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
    if (editor) return applyIn(editor, edits);
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, edits);
    return vscode.workspace.applyEdit(edit);
  });
  return clean;
}

/**
 * Only a revert makes VS Code accept the file on disk as the base of unsaved edits. So this reverts the
 * active editor and puts its text back. False if a keystroke or a save made VS Code call the revert off.
 */
export async function adoptFile(editor: vscode.TextEditor, onDisk: string): Promise<boolean> {
  const { document, selections } = editor;
  const cursor = document.offsetAt(editor.selection.active);
  const history = [{ text: document.getText(), inserted: "" }];
  const insertedIn = (from: number, to?: number) =>
    history
      .slice(from, to)
      .map(({ inserted }) => inserted)
      .join("");
  const subscription = vscode.workspace.onDidChangeTextDocument(
    ({ document: changed, contentChanges: [change] }) => {
      if (changed === document && change) history.push({ text: document.getText(), inserted: change.text });
    },
  );
  try {
    await vscode.commands.executeCommand("workbench.action.files.revert");
    const found = history.findIndex(({ text }) => sameLines(splitLines(text), splitLines(onDisk)));
    if (found < 0 && (document.isDirty || history.length === 1)) return false;
    // Where it is not found, the file has changed once more.
    const revertedAt = found < 0 ? history.length - 1 : found;
    const [own, reverted] = [history[revertedAt - 1], history[revertedAt]];
    if (!own || !reverted) return true;
    const at = cursor + insertedIn(0, revertedAt).length;

    await untilAccepted(document, () => {
      // What is typed in this instant lands wherever the revert left the cursor, and is moved to its place.
      const upToCursor = own.text.slice(0, at) + insertedIn(revertedAt + 1);
      const { merged } = mergeText(onDisk, upToCursor + own.text.slice(at), reverted.text, markBoth("Codex"));
      const accepted = applyIn(editor, editsTo(document, merged));
      // Sent without waiting for the edit, so that no keystroke comes between the two.
      editor.selections = upToCursor.length === cursor ? selections : [caretAfter(upToCursor)];
      return accepted;
    });
    return true;
  } finally {
    subscription.dispose();
  }
}

function caretAfter(text: string): vscode.Selection {
  const lines = text.split("\n");
  const end = new vscode.Position(lines.length - 1, lines.at(-1)?.length ?? 0);
  return new vscode.Selection(end, end);
}
