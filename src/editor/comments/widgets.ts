import * as vscode from "vscode";
import { Updates } from "../../base/updates";
import { locateAnchor, type Range } from "../../changes";
import { parseLink, placeLabel } from "../../messages/links";
import { withoutBackticks } from "../../messages/words";
import { rangeOf } from "../shared/lines";
import { uriOf } from "../shared/paths";
import type { Note, Notes } from "./notes";

const TYPING_PAUSE_MS = 300;

/** A note as VS Code draws it. A menu passes back either its thread or its one comment. */
export interface Widget {
  note: Note;
  thread: vscode.CommentThread;
}

export const isBeingEdited = ({ comments }: vscode.CommentThread) =>
  comments[0]?.mode === vscode.CommentMode.Editing;

const open = (uri: vscode.Uri) => vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);

/** Draws the notes at their lines, and keeps them there as the files change. */
export class Widgets implements vscode.Disposable {
  private readonly byId = new Map<string, Widget>();
  private readonly draws = new Updates(() => this.draw());
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly controller: vscode.CommentController,
    private readonly notes: Notes,
  ) {
    this.subscriptions = vscode.Disposable.from(
      notes.onChange(() => this.draws.request()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (
          contentChanges.length === 0 ||
          !this.all.some(({ thread }) => thread.uri.path === document.uri.path)
        ) {
          return;
        }
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.draws.request(), TYPING_PAUSE_MS);
      }),
    );
  }

  get all(): Widget[] {
    return [...this.byId.values()];
  }

  of(argument: unknown): Widget | undefined {
    return this.all.find(({ thread }) => thread === argument || thread.comments[0] === argument);
  }

  beginEditing({ note, thread }: Widget): void {
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    thread.comments = [commentFor(note, vscode.CommentMode.Editing)];
  }

  /** Closes the box, and returns what was in it. */
  endEditing(widget: Widget): string {
    const body = widget.thread.comments[0]?.body ?? "";
    widget.thread.dispose();
    this.byId.delete(idOf(widget.note));
    this.draws.request();
    return typeof body === "string" ? body : body.value;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async draw(): Promise<void> {
    const notes = this.notes.shown;
    const wanted = new Set(notes.map(idOf));
    for (const [id, { thread }] of this.byId) {
      // A comment can be sent while the user is changing it, and its box has the only copy of the change.
      if (wanted.has(id) || isBeingEdited(thread)) continue;
      thread.dispose();
      this.byId.delete(id);
    }
    for (const note of notes) await Promise.all([this.place(note), relabel(note)]);
  }

  /** A thread is replaced, not updated: once it has had the focus, VS Code gives it the focus again at each update. */
  private async place(note: Note): Promise<void> {
    const { comment, finding } = note;
    const document = await open(comment?.writtenIn ? vscode.Uri.parse(comment.writtenIn) : fileOf(note));
    if (!document) return;
    const range = rangeOf(document, linesIn(document, note));
    const old = this.byId.get(idOf(note))?.thread;
    const content = commentFor(note, vscode.CommentMode.Preview);
    const isCurrent =
      old?.uri.toString() === document.uri.toString() &&
      old.range?.start.line === range.start.line &&
      old.range.end.line === range.end.line &&
      old.comments[0]?.body === content.body;
    if (old && (isCurrent || isBeingEdited(old))) {
      return void this.byId.set(idOf(note), { note, thread: old });
    }

    const thread = Object.assign(this.controller.createCommentThread(document.uri, range, [content]), {
      label: finding ? withoutBackticks(finding.title) : "Goes to Codex with your next message",
      contextValue: finding ? "finding" : "comment",
      collapsibleState: old?.collapsibleState ?? vscode.CommentThreadCollapsibleState.Expanded,
      canReply: false,
    });
    old?.dispose();
    this.byId.set(idOf(note), { note, thread });
  }
}

const idOf = ({ key, comment, finding }: Note) => `${key} ${(comment ?? finding).id}`;

/** As plain text, so that nothing in it is taken for markup. */
const commentFor = ({ comment, finding }: Note, mode: vscode.CommentMode): vscode.Comment => ({
  author: { name: finding ? "Codex" : "You" },
  body: finding ? finding.body || finding.title : (comment.remark ?? ""),
  mode,
});

const fileOf = ({ comment, finding }: Note) => uriOf((comment ?? finding).path ?? "");

function linesIn(document: vscode.TextDocument, { comment, finding }: Note): Range {
  const { anchor } = comment ?? finding;
  if (anchor) return locateAnchor(anchor, document.getText());
  // A comment that a rewind has brought back has only its label.
  const link = parseLink(comment?.label ?? "");
  const { line = 1, lastLine = line } = (link?.kind === "file" && link.readings[0]) || {};
  return [line - 1, lastLine];
}

/** Has a comment's chip name the lines where they are now. */
async function relabel(note: Note): Promise<void> {
  const { comment, session, key } = note;
  const file = comment && (await open(fileOf(note)));
  const label = file && placeLabel(session.checkout.nameOf(comment.path ?? ""), linesIn(file, note));
  if (label && label !== comment.label) {
    session.tasks.add(session.threads.use(key, ({ draft }) => draft.change(comment.id, { label })));
  }
}
