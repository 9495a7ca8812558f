import path from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import { realPath } from "../../base/paths";
import { anchorAt } from "../../changes";
import { placeLabel } from "../../messages/links";
import { PLAN_FILE } from "../../threads";
import type { Target } from "../chat/feature";
import { placeFor, planIn } from "../chat/places";
import { linesOf, rangeOf } from "../shared/lines";
import { maySend } from "../shared/maySend";
import { isInWorkspace, underRealFolder } from "../shared/paths";
import { schemes } from "../shared/schemes";
import type { Sessions } from "../shared/sessions";
import type { Widgets } from "./widgets";

const fromLineNumber = z.object({
  lineNumber: z.number(),
  uri: z.custom<vscode.Uri>((value) => value instanceof vscode.Uri),
});

/** A remark that the user has just finished. With no range it is about the whole document. */
export interface Written {
  uri: vscode.Uri;
  range: vscode.Range | undefined;
  text: string;
}

/** The file that a document is a version of. */
const fileOf = (uri: vscode.Uri) => vscode.Uri.file(uri.fsPath);

function takesComments({ uri }: vscode.TextDocument): boolean {
  const isVersion = uri.scheme === "file" || Object.values(schemes).includes(uri.scheme);
  return (
    isVersion && (isInWorkspace(underRealFolder(fileOf(uri))) || path.basename(uri.fsPath) === PLAN_FILE)
  );
}

export const commentingRanges = (): vscode.CommentingRangeProvider => ({
  provideCommentingRanges: (document) =>
    vscode.workspace.isTrusted && takesComments(document) ? [rangeOf(document, [0, document.lineCount])] : [],
});

/** Opens a box for a comment on the selected lines, or for changing the one that is there. */
export async function beginComment(widgets: Widgets, argument: unknown): Promise<Written | undefined> {
  const clicked = fromLineNumber.safeParse(argument).data;
  // A right click does not make its editor the active one.
  const isElsewhere =
    clicked && clicked.uri.toString() !== vscode.window.activeTextEditor?.document.uri.toString();
  const editor = isElsewhere ? await showEditorOf(clicked.uri) : vscode.window.activeTextEditor;
  if (!editor || !takesComments(editor.document)) {
    throw new Error("Place the cursor in a file of this workspace, in a diff of one, or in a plan.");
  }
  const { uri } = editor.document;
  const selected = linesOf(editor.selection);
  const isOutside = clicked && (clicked.lineNumber <= selected[0] || clicked.lineNumber > selected[1]);
  const range = rangeOf(editor.document, isOutside ? [clicked.lineNumber - 1, clicked.lineNumber] : selected);

  // Where a box already ends on that line, VS Code would only fold or unfold it.
  const there = widgets.all.filter(
    ({ thread }) => thread.uri.toString() === uri.toString() && thread.range?.end.line === range.end.line,
  );
  const own = there.find(({ note }) => note.comment);
  if (own) widgets.beginEditing(own);
  else if (there.length > 0) {
    const text = await vscode.window.showInputBox({ title: "Comment for Codex", ignoreFocusOut: true });
    return text ? { uri, range, text } : undefined;
  } else {
    const [startLineNumber, endLineNumber] = [range.start.line + 1, range.end.line + 1];
    await vscode.commands.executeCommand("workbench.action.addComment", {
      range: { startLineNumber, startColumn: 1, endLineNumber, endColumn: range.end.character + 1 },
    });
  }
  return undefined;
}

function showEditorOf(uri: vscode.Uri): Thenable<vscode.TextEditor> {
  const shown = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === uri.toString(),
  );
  return vscode.window.showTextDocument(uri, { viewColumn: shown?.viewColumn });
}

/** Puts a new comment in a composer. False if the user would rather not send those lines. */
export async function addComment(
  sessions: Pick<Sessions, "all" | "holding">,
  target: Target,
  { uri, range, text: remark }: Written,
): Promise<boolean> {
  const document = await vscode.workspace.openTextDocument(uri);
  const plan = planIn(sessions, uri);
  const file = plan ? realPath(uri.fsPath) : underRealFolder(fileOf(uri));
  const { session, key } = plan ?? placeFor(sessions, target, fileOf(uri));
  const { start, end } = range ?? rangeOf(document, [0, document.lineCount]);
  // The box stands under the last of its lines, even if the range has none of that line's text.
  const lines: [number, number] = [start.line, end.line + 1];
  const comment = {
    kind: "comment" as const,
    label: placeLabel(session.checkout.nameOf(file), lines),
    path: file,
    text: document.getText(rangeOf(document, lines)),
    remark: remark.trim(),
    anchor: anchorAt(document.getText(), lines),
    writtenIn: uri.scheme === "file" ? undefined : uri.toString(),
  };
  if (key !== target.key) await target.chat.open({ session, key });
  return session.threads.use(key, async (thread) => {
    if (!plan && !(await maySend(thread, file))) return false;
    thread.draft.attach(comment);
    return true;
  });
}
