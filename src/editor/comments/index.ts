import path from "node:path";
import * as vscode from "vscode";
import { isInside, realLocation } from "../../base/paths";
import type { Thread } from "../../threads";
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
export function commentsFeature({ sessions }: { sessions: Sessions }) {
  const controller = vscode.comments.createCommentController("codexThreads", "Comment for Codex");
  controller.options = { prompt: "Comment for Codex", placeHolder: "What should Codex know or change here?" };
  controller.commentingRangeProvider = commentingRanges();
  const notes = new Notes(sessions);
  const widgets = new Widgets(controller, notes);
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
        if (!isReply(reply) || !reply.text.trim() || submitted.has(reply.thread)) return;
        const isUnderFinding = !!widgets.of(reply.thread);
        submitted.add(reply.thread);
        const added = await addComment(sessions, target, reply).finally(() => submitted.delete(reply.thread));
        if (!added) return;
        if (isUnderFinding) reply.thread.canReply = false;
        else {
          submitted.add(reply.thread);
          reply.thread.dispose();
        }
        await backToText();
      },
      async sendComments({ chat, thread }) {
        const attachments = thread.draft.takeAttachments(({ kind }) => kind === "comment");
        if (attachments.length === 0) return;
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
        const body = widget?.thread.comments[0]?.body ?? "";
        const remark = (typeof body === "string" ? body : body.value).trim();
        await onNote(({ draft }, id) => (remark ? draft.change(id, { remark }) : draft.detach(id)))(argument);
        if (widget) {
          widgets.fill({
            ...widget,
            note: notes.all.find(({ comment }) => comment?.id === widget.note.comment?.id) ?? widget.note,
          });
        }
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
