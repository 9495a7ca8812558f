import * as vscode from "vscode";
import { answerOnScreen } from "../approvals/answering";
import { isSecondClick } from "../shared/doubleClicks";
import { setting, tokenSecret } from "../shared/settings";
import { mostUrgent } from "../threads/attention";
import type { WindowCommand } from "./types";

const builtIn =
  (command: string, ...args: unknown[]) =>
  () =>
    vscode.commands.executeCommand(command, ...args);

/** The commands that need no thread, and so work with no folder too. */
export const windowCommands = {
  openChat: ({ chats }) => chats.sideBar.reveal(),
  showHistory: ({ chats }) => chats.current.reveal("history"),
  showContext: ({ chats }) => chats.current.reveal("inspector"),
  findInThread: ({ chats }) => chats.current.reveal("find"),
  async showWaitingThread(app, from) {
    if (isSecondClick(from)) return;
    const urgent = mostUrgent(app);
    if (urgent?.places[0]) {
      await app.chats.goTo(urgent.places[0], urgent.activity === "waiting" ? "request" : "composer");
    }
  },

  approve: (app, from) => answerOnScreen(app, "approve", from),
  decline: (app, from) => answerOnScreen(app, "decline", from),
  declineWithReason: (app, from) => answerOnScreen(app, "declineWithReason", from),
  showProposal: ({ proposals }, from) => proposals.openFrom(from),
  nextProposedFile: ({ proposals }) => proposals.openNext(),

  installCodex: ({ installer }) => installer.install(),
  async setServerToken({ context, sessions }) {
    const url = setting("serverUrl");
    if (!url) throw new Error("Set codexThreads.serverUrl first: a token is kept for one server.");
    const token = await vscode.window.showInputBox({
      title: `Token for ${url}`,
      prompt: "It is kept in VS Code's secret storage. Leave it empty to forget it.",
      password: true,
      ignoreFocusOut: true,
    });
    if (token === undefined) return;
    await (token.trim()
      ? context.secrets.store(tokenSecret(), token.trim())
      : context.secrets.delete(tokenSecret()));
    if (setting("transport") === "attach") await sessions.restartServers();
  },
  showLog: ({ log }) => log.show(),
  // In a remote window, the User tab leaves out the settings that belong to a machine.
  openSettings: builtIn(`workbench.action.${vscode.env.remoteName ? "openRemoteSettings" : "openSettings"}`, {
    query: "codexThreads.",
  }),
  openFolder: builtIn("vscode.openFolder"),
  manageTrust: builtIn("workbench.trust.manage"),
} satisfies Record<string, WindowCommand>;
