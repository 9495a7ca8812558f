import path from "node:path";
import * as vscode from "vscode";
import { isInside, realLocation } from "../../base/paths";
import type { Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { type Note, Notes } from "./notes";
import { Widgets } from "./widgets";
import { addComment, beginComment, commentingRanges } from "./writing";

const isReply = (value: unknown): value is vscode.CommentReply =>
  typeof value === "object" && value !== null && "thread" in value && "text" in value;

const backToText = () => vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");

const inThread = ({ session, key }: Note, work: (thread: Thread) => unknown) =>
  session.threads.use(key, work);

/** A comment goes with its file when the user renames that, or a folder above it. */
async function followRenames(notes: Notes, { files }: vscode.FileRenameEvent): Promise<void> {
  for (const { oldUri, newUri } of files) {
    const [from, to] = [realLocation(oldUri.fsPath), realLocation(newUri.fsPath)];
    for (const note of notes.all) {
      const { id = "", path: file } = note.comment ?? {};
      if (!file || !isInside(from, file)) continue;
      await inThread(note, ({ draft }) =>
        draft.change(id, { path: path.join(to, path.relative(from, file)) }),
      );
    }
  }
}

/** Comments on lines, and a review's findings at theirs. */
export function commentsFeature({ sessions, chats }: { sessions: Sessions; chats: Chats }) {
  const controller = vscode.comments.createCommentController("codexThreads", "Comment for Codex");
  controller.options = { prompt: "Comment for Codex", placeHolder: "What should Codex know or change here?" };
  controller.commentingRangeProvider = commentingRanges();
  const notes = new Notes(sessions, chats);
  const widgets = new Widgets(controller, notes);
  // The panel may be hidden behind the Explorer, and the comments can be sent all the same.
  notes.onChange(() => {
    const hasComments = notes.shown.some(({ comment }) => comment);
    void vscode.commands.executeCommand("setContext", "codexThreads.hasComments", hasComments);
  });
  /** Over a slow link, a box can be submitted again before it has closed. */
  const submitted = new WeakSet<vscode.CommentThread>();

  const onNote = (act: (thread: Thread, id: string) => unknown) => async (argument: unknown) => {
    const note = widgets.of(argument)?.note;
    if (note) await inThread(note, (thread) => act(thread, (note.comment ?? note.finding).id));
  };

  return {
    actions: { finding: ({ thread }, { id, action }) => thread.findings[action](id) },
    threadCommands: {
      async addComment(target, reply) {
        if (!isReply(reply) || submitted.has(reply.thread)) return;
        const isUnderFinding = !!widgets.of(reply.thread);
        if (!isUnderFinding) submitted.add(reply.thread);
        let isAdded = false;
        try {
          isAdded = !reply.text.trim() || (await addComment(sessions, target, reply));
        } finally {
          // VS Code empties the box whatever happens.
          if (!isAdded) target.thread.draft.restore(reply.text, []);
          if (isUnderFinding) reply.thread.canReply = false;
          else reply.thread.dispose();
        }
        await backToText();
      },
      async sendComments({ chat, thread }) {
        const attachments = thread.draft.takeAttachments(({ kind }) => kind === "comment");
        if (attachments.length === 0) throw new Error("No comment waits in this thread.");
        thread.submit({ text: "", attachments, origin: "user" });
        await chat.revealLatest();
      },
    },
    globalCommands: {
      comment: (argument) => beginComment(widgets, argument),
      editComment(argument) {
        const widget = widgets.of(argument);
        if (widget) widgets.fill(widget, true);
      },
      async saveComment(argument) {
        const widget = widgets.of(argument);
        const { comment } = widget?.note ?? {};
        const body = widget?.thread.comments[0]?.body;
        if (!widget || !comment || body === undefined) return;
        const remark = (typeof body === "string" ? body : body.value).trim();
        // A new remark redraws the box by itself.
        if (remark === comment.remark) widgets.fill(widget);
        await inThread(widget.note, ({ draft }) =>
          remark ? draft.change(comment.id, { remark }) : draft.detach(comment.id),
        );
        await backToText();
      },
      async cancelComment(argument) {
        const widget = widgets.of(isReply(argument) ? argument.thread : argument);
        if (widget) {
          widget.thread.canReply = false;
          widgets.fill(widget);
        } else if (isReply(argument)) argument.thread.dispose();
        await backToText();
      },
      dropComment: onNote(({ draft }, id) => draft.detach(id)),
      fixFinding: onNote(({ findings }, id) => findings.fix(id)),
      dismissFinding: onNote(({ findings }, id) => findings.dismiss(id)),
    },
    subscriptions: [
      controller,
      notes,
      widgets,
      vscode.workspace.onDidRenameFiles((event) => followRenames(notes, event)),
      vscode.workspace.onDidGrantWorkspaceTrust(
        () => (controller.commentingRangeProvider = commentingRanges()),
      ),
    ],
  } satisfies Feature;
}
