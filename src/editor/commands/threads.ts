import * as vscode from "vscode";
import { newThreadKey } from "../../session/openThreads";
import type { Session } from "../../session/session";
import { archive, continueFresh, fork, remove, rename, requireIdle, restore } from "../../threads/lifecycle";
import { setOtherFolders } from "../../threads/operations";
import type { Thread } from "../../threads/thread";
import { exportMarkdown } from "../../threads/view";
import { currentPlace } from "../chat/chat";
import { confirm, pick, verbatim } from "../shared/dialogs";
import { unlessUnderWay } from "../shared/doubleClicks";
import type { Target } from "../target";
import type { ThreadCommand } from "./types";

async function switchTo({ chat, thread }: Target, key: string, session = thread.session): Promise<void> {
  await chat.open({ session, key });
  await chat.reveal();
}

const switchToNew = (target: Target, name: string, make: (thread: Thread) => Promise<string>) =>
  unlessUnderWay(target.thread, name, async () => switchTo(target, await make(target.thread)));

const folderItem = ({ app }: Target, session: Session) => ({
  label: app.sessions.nameOf(session),
  description: session.folder,
  session,
});

export const threadCommands = {
  newThread(target) {
    const { app, thread } = target;
    const session = app.chats.editorsSession() ?? thread.session;
    const untouched =
      session === thread.session &&
      !thread.record.value.threadId &&
      thread.draft.empty &&
      !thread.courier.outbox.messages.length;
    return unlessUnderWay(thread, "new", () =>
      switchTo(target, untouched ? thread.key : newThreadKey(), session),
    );
  },
  openInTab: ({ app, thread }) => unlessUnderWay(thread, "tab", () => app.chats.openTab(thread)),
  reopenThread: ({ thread }) => thread.readiness.reconnect(),
  forkThread: (target) => switchToNew(target, "fork", fork),
  continueInFreshThread: (target) => switchToNew(target, "fresh", continueFresh),

  async pickFolder(target) {
    const { sessions, chats } = target.app;
    const first = chats.editorsSession();
    const items = sessions.all
      .toSorted((a, b) => Number(b === first) - Number(a === first))
      .map((each) => folderItem(target, each));
    const picked = await pick(items, { title: "Work in which folder?" });
    if (picked) await switchTo(target, currentPlace(picked.session).key, picked.session);
  },
  async addFolderToThread(target) {
    const { app, thread } = target;
    const items = app.sessions.all
      .filter((session) => session !== thread.session)
      .map((session) => ({
        ...folderItem(target, session),
        picked: thread.folders.includes(session.folder),
      }));
    const picked = await vscode.window.showQuickPick(items.map(verbatim), {
      title: "Other folders that this thread may change, with their rules and skills",
      canPickMany: true,
    });
    if (picked) {
      await setOtherFolders(
        thread,
        picked.map(({ item }) => item.session.folder),
      );
    }
  },

  async renameThread({ thread }) {
    await thread.timeline.loadUntil(() => true);
    const name = (
      await vscode.window.showInputBox({ title: "Rename the thread", value: thread.title })
    )?.trim();
    if (name) await rename(thread, name);
  },
  async archiveThread({ app, thread }) {
    await archive(thread);
    await app.chats.leave(thread);
  },
  restoreThread: ({ thread }) => restore(thread),
  async deleteThread({ app, thread }) {
    await requireIdle(thread);
    await thread.timeline.loadUntil(() => true);
    const detail = "Its messages, draft and checkpoints go for good. Your files stay as they are.";
    if (
      !(await confirm(thread.title ? `Delete “${thread.title}”?` : "Delete this thread?", detail, "Delete"))
    ) {
      return;
    }
    await remove(thread, () => app.chats.leave(thread));
  },
  async exportThread({ thread }) {
    const content = await exportMarkdown(thread);
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: "markdown", content }),
    );
  },
} satisfies Record<string, ThreadCommand>;
