import path from "node:path";
import * as vscode from "vscode";
import { isInside, realLocation } from "../../base/paths";
import type { Store } from "../../base/store";
import type { Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import type { Feature, Target } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { type Note, Notes } from "./notes";
import { UnfinishedComments } from "./unfinished";
import { isBeingEdited, type Widget, Widgets } from "./widgets";
import { addComment, beginComment, commentingRanges, type Written } from "./writing";

const isReply = (value: unknown): value is vscode.CommentReply =>
  typeof value === "object" && value !== null && "thread" in value && "text" in value;

const backToText = () => void vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");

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

interface Needs {
  sessions: Sessions;
  chats: Chats;
  workspaceStore: Store | undefined;
}

/** Comments on lines, and a review's findings at theirs. */
export function commentsFeature({ sessions, chats, workspaceStore }: Needs) {
  const controller = vscode.comments.createCommentController("codexThreads", "Comment for Codex");
  controller.options = { prompt: "Comment for Codex", placeHolder: "What should Codex know or change here?" };
  controller.commentingRangeProvider = commentingRanges();
  const notes = new Notes(sessions, chats);
  const widgets = new Widgets(controller, notes);
  const unfinished = new UnfinishedComments(workspaceStore, sessions, controller.id);
  // The panel may be hidden behind the Explorer, and the comments can be sent all the same.
  notes.onChange(() => {
    const hasComments = notes.shown.some(({ comment }) => comment);
    void vscode.commands.executeCommand("setContext", "codexThreads.hasComments", hasComments);
  });
  /** Over a slow link, a box can be submitted again before it has closed. */
  const submitted = new WeakSet<vscode.CommentThread>();

  /** The box is emptied whatever happens, so a remark that cannot become a comment goes to the composer. */
  async function add(target: Target, written: Written | undefined): Promise<void> {
    if (!written?.text.trim()) return;
    let isAdded = false;
    try {
      isAdded = await addComment(sessions, target, written);
    } finally {
      if (!isAdded) target.thread.draft.restore(written.text, []);
      unfinished.finished(written.text);
    }
  }

  const onWidget =
    (act: (thread: Thread, id: string, widget: Widget) => unknown) => async (argument: unknown) => {
      const widget = widgets.of(argument);
      if (!widget) return;
      const { note } = widget;
      await inThread(note, (thread) => act(thread, (note.comment ?? note.finding).id, widget));
    };

  return {
    actions: { finding: ({ thread }, { id, action }) => thread.findings[action](id) },
    threadCommands: {
      comment: async (target, argument) => add(target, await beginComment(widgets, argument)),
      async addComment(target, reply) {
        if (!isReply(reply) || submitted.has(reply.thread)) return;
        const { thread, text } = reply;
        submitted.add(thread);
        await add(target, { uri: thread.uri, range: thread.range, text }).finally(() => thread.dispose());
        backToText();
      },
      async sendComments({ chat, thread }) {
        if (widgets.all.some((widget) => isBeingEdited(widget.thread))) {
          throw new Error("A comment is being changed. Save or cancel that, then send the comments.");
        }
        const attachments = thread.draft.takeAttachments(({ kind }) => kind === "comment");
        if (attachments.length === 0) throw new Error("No comment waits in this thread.");
        thread.submit({ text: "", attachments, origin: "user" });
        await chat.revealLatest();
      },
    },
    globalCommands: {
      editComment: onWidget((_thread, _id, widget) => widgets.beginEditing(widget)),
      saveComment: onWidget(({ draft }, id, widget) => {
        const remark = widgets.endEditing(widget).trim();
        const isWaiting = draft.attachments.some((each) => each.id === id);
        if (!remark) draft.detach(id);
        else if (isWaiting) draft.change(id, { remark });
        else if (widget.note.comment) draft.attach({ ...widget.note.comment, remark });
        backToText();
      }),
      cancelComment(argument) {
        const widget = widgets.of(argument);
        if (widget) widgets.endEditing(widget);
        else if (isReply(argument)) {
          unfinished.finished(argument.text);
          argument.thread.dispose();
        }
        backToText();
      },
      dropComment: onWidget(({ draft }, id, widget) => {
        widgets.endEditing(widget);
        draft.detach(id);
      }),
      fixFinding: onWidget(({ findings }, id) => findings.fix(id)),
      dismissFinding: onWidget(({ findings }, id) => findings.dismiss(id)),
    },
    subscriptions: [
      controller,
      notes,
      widgets,
      unfinished,
      vscode.workspace.onDidRenameFiles((event) => followRenames(notes, event)),
      vscode.workspace.onDidGrantWorkspaceTrust(
        () => (controller.commentingRangeProvider = commentingRanges()),
      ),
    ],
  } satisfies Feature;
}
