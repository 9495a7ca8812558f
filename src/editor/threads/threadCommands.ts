import * as vscode from "vscode";
import type { Session } from "../../session/session";
import { newThreadKey } from "../../threads";
import { currentPlace } from "../chat/chat";
import type { Chats } from "../chat/chats";
import type { Target, ThreadCommands } from "../chat/feature";
import { confirm, pick, showInfo, verbatim } from "../shared/dialogs";
import { unlessUnderWay } from "../shared/doubleClicks";
import { folderName, type Place, type Sessions } from "../shared/sessions";
import { whatDeleteLoses } from "./losses";

async function switchTo({ chat }: Target, place: Place): Promise<void> {
  await chat.open(place);
  await chat.reveal();
}

const switchToNew = (target: Target, name: string, make: () => Promise<string>) =>
  unlessUnderWay(target.thread, name, async () =>
    switchTo(target, { session: target.session, key: await make() }),
  );

const folderItem = (session: Session) => ({
  label: folderName(session),
  description: session.folder,
  session,
});

/** A thread that has not been shown has yet to read its first page, which has the title. */
async function titleOf({ thread }: Target): Promise<string> {
  await thread.transcript.loadUntil(() => true);
  return thread.status.title;
}

export const threadCommands = (sessions: Sessions, chats: Chats) =>
  ({
    newThread(target) {
      const { thread } = target;
      const session = sessions.ofActiveEditor ?? target.session;
      const isReusable = thread.status.blank && !thread.checkout.worktree;
      const key = session === target.session && isReusable ? thread.key : newThreadKey();
      return unlessUnderWay(thread, "new", () => switchTo(target, { session, key }));
    },
    openInTab: (target) => unlessUnderWay(target.thread, "tab", () => chats.openTab(target)),
    reopenThread: ({ thread }) => thread.reconnect(),
    forkThread: (target) => switchToNew(target, "fork", () => target.thread.fork()),
    continueInFreshThread: (target) => switchToNew(target, "fresh", () => target.thread.continueFresh()),

    async pickFolder(target) {
      const first = sessions.ofActiveEditor;
      const items = sessions.all
        .toSorted((a, b) => Number(b === first) - Number(a === first))
        .map(folderItem);
      const picked = await pick(items, { title: "Work in which folder?" });
      if (picked) await switchTo(target, currentPlace(picked.session));
    },
    async addFolderToThread({ session, thread }) {
      const items = sessions.all
        .filter((other) => other !== session)
        .map((other) => ({ ...folderItem(other), picked: thread.status.folders.includes(other.folder) }));
      const picked = await vscode.window.showQuickPick(items.map(verbatim), {
        title: "Other folders that this thread may change, with their rules and skills",
        canPickMany: true,
      });
      if (picked) await thread.setOtherFolders(picked.map(({ item }) => item.session.folder));
    },

    async renameThread(target) {
      const typed = await vscode.window.showInputBox({
        title: "Rename the thread",
        value: await titleOf(target),
      });
      if (typed?.trim()) await target.thread.rename(typed.trim());
    },
    async archiveThread(target) {
      const isOnDisk = () => !!target.thread.checkout.worktree?.isPresent;
      const wasOnDisk = isOnDisk();
      await target.session.threads.archive(target.thread);
      await chats.leave(target);
      if (wasOnDisk && !isOnDisk()) {
        void showInfo("The thread's worktree was removed. Its work is saved, and comes back with Restore.");
      }
    },
    async restoreThread({ session, thread }) {
      await thread.restore();
      session.list.askCodex();
    },
    async deleteThread(target) {
      const { session, thread } = target;
      await thread.requireIdle();
      const title = await titleOf(target);
      const losses = await session.worktrees.cleanUp.lossesOf(thread.key).catch(() => "unknown" as const);
      const detail = whatDeleteLoses(losses && thread.checkout.worktree?.isMissing ? "unknown" : losses);
      if (await confirm(title ? `Delete “${title}”?` : "Delete this thread?", detail, "Delete")) {
        await session.threads.delete(thread, () => chats.leave(target));
      }
    },
    async exportThread({ thread }) {
      const content = await thread.transcript.toMarkdown();
      await vscode.window.showTextDocument(
        await vscode.workspace.openTextDocument({ language: "markdown", content }),
      );
    },
  }) satisfies ThreadCommands;
