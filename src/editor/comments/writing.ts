import path from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import { displayPath, realPath } from "../../base/paths";
import { anchorAt } from "../../changes";
import { placeLabel } from "../../messages/links";
import { PLAN_FILE } from "../../threads";
import type { Target } from "../chat/feature";
import { placeFor, planIn } from "../chat/places";
import { linesOf, rangeOf } from "../shared/lines";
import { maySend } from "../shared/maySend";
import { underRealFolder } from "../shared/paths";
import { schemes } from "../shared/schemes";
import type { Sessions } from "../shared/sessions";
import type { Widgets } from "./widgets";

const fromLineNumber = z.object({ lineNumber: z.number() });

/** The file that a document is a version of. */
const fileOf = (uri: vscode.Uri) => vscode.Uri.file(uri.fsPath);

function takesComments({ uri }: vscode.TextDocument): boolean {
  const isVersion = uri.scheme === "file" || Object.values(schemes).includes(uri.scheme);
  return (
    isVersion &&
    (!!vscode.workspace.getWorkspaceFolder(fileOf(uri)) || path.basename(uri.fsPath) === PLAN_FILE)
  );
}

export const commentingRanges = (): vscode.CommentingRangeProvider => ({
  provideCommentingRanges: (document) =>
    vscode.workspace.isTrusted && takesComments(document) ? [rangeOf(document, [0, document.lineCount])] : [],
});

/** Opens a box for a comment on the selected lines, or for changing the one that is there. */
export async function beginComment(widgets: Widgets, argument: unknown): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !takesComments(editor.document)) {
    throw new Error("Place the cursor in a file of this workspace, in a diff of one, or in a plan.");
  }
  const { document } = editor;
  const clicked = fromLineNumber.safeParse(argument).data?.lineNumber;
  const selected = linesOf(editor.selection);
  const isOutside = clicked !== undefined && (clicked <= selected[0] || clicked > selected[1]);
  const { start, end } = rangeOf(document, isOutside ? [clicked - 1, clicked] : selected);

  // VS Code would only fold or unfold a comment that ends on the same line.
  const there = widgets.all.find(
    ({ thread }) => thread.uri.toString() === document.uri.toString() && thread.range?.end.line === end.line,
  );
  if (there?.note.finding) there.thread.canReply = true;
  else if (there) widgets.fill(there, true);
  if (there) there.thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  else {
    const range = {
      startLineNumber: start.line + 1,
      startColumn: 1,
      endLineNumber: end.line + 1,
      endColumn: end.character + 1,
    };
    await vscode.commands.executeCommand("workbench.action.addComment", { range });
  }
}

/** Puts a new comment in a composer. False if the user would rather not send those lines. */
export async function addComment(
  sessions: Pick<Sessions, "all" | "holding">,
  target: Target,
  { thread: { uri, range }, text: remark }: vscode.CommentReply,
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
    label: placeLabel(displayPath(session.checkout.root, file), lines),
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
