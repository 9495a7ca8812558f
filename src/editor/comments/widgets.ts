import * as vscode from "vscode";
import { displayPath } from "../../base/paths";
import { Updates } from "../../base/updates";
import { locateAnchor, type Range } from "../../changes";
import { parseLink, placeLabel } from "../../messages/links";
import type { Attachment } from "../../threads";
import { rangeOf } from "../shared/lines";
import { uriOf } from "../shared/paths";
import type { Note, Notes } from "./notes";

const TYPING_PAUSE_MS = 300;

/** A note as VS Code draws it. A menu passes back either its thread or its one comment. */
export interface Widget {
  note: Note;
  thread: vscode.CommentThread;
}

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

  /** Shows a note's text, or with `editing` a box to change it in. */
  fill({ note: { comment, finding }, thread }: Widget, editing = false): void {
    // Both are plain text, so that nothing in them is taken for markup.
    thread.label = finding?.title ?? "Goes to Codex with your next message";
    thread.comments = [
      {
        author: { name: finding ? "Codex" : "You" },
        body: finding ? finding.body || finding.title : (comment.remark ?? ""),
        mode: editing ? vscode.CommentMode.Editing : vscode.CommentMode.Preview,
      },
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async draw(): Promise<void> {
    const wanted = new Map(
      this.notes.shown.map((note) => [`${note.key} ${(note.comment ?? note.finding).id}`, note]),
    );
    for (const [id, { thread }] of this.byId) {
      if (wanted.has(id)) continue;
      thread.dispose();
      this.byId.delete(id);
    }
    for (const [id, note] of wanted) await this.place(id, note);
  }

  private async place(id: string, note: Note): Promise<void> {
    const { comment, finding, session, key } = note;
    const { path = "", anchor } = comment ?? finding;
    const file = await open(uriOf(path));
    const document = comment?.writtenIn ? await open(vscode.Uri.parse(comment.writtenIn)) : file;
    const linesIn = (text: vscode.TextDocument) =>
      anchor ? locateAnchor(anchor, text.getText()) : linesInLabel(comment);

    const label = comment && file && placeLabel(displayPath(session.checkout.root, path), linesIn(file));
    if (label && label !== comment.label) {
      session.tasks.add(session.threads.use(key, ({ draft }) => draft.change(comment.id, { label })));
    }
    if (!document) return;
    const range = rangeOf(document, linesIn(document));
    const old = this.byId.get(id);
    const isSamePlace = old?.thread.uri.toString() === document.uri.toString();
    if (!isSamePlace) old?.thread.dispose();
    const widget = { note, thread: isSamePlace ? old.thread : this.create(document.uri, range, note) };
    this.byId.set(id, widget);
    if (!widget.thread.range?.isEqual(range)) widget.thread.range = range;
    if (!isSamePlace || old.note.comment?.remark !== comment?.remark) this.fill(widget);
  }

  private create(uri: vscode.Uri, range: vscode.Range, { finding }: Note): vscode.CommentThread {
    return Object.assign(this.controller.createCommentThread(uri, range, []), {
      contextValue: finding ? "finding" : "comment",
      collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
      canReply: false,
    });
  }
}

/** For a comment that a rewind has brought back, which has no anchor. */
function linesInLabel(comment: Attachment | undefined): Range {
  const link = parseLink(comment?.label ?? "");
  const { line = 1, lastLine = line } = (link?.kind === "file" && link.readings[0]) || {};
  return [line - 1, lastLine];
}
