import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import type { AutomationHost } from "../automation/needs";
import { systemClock } from "../base/clock";
import type { Log } from "../base/log";
import { Store } from "../base/store";
import type { Buffers } from "../changes";
import type { LinkQuestion } from "../context";
import type { Host } from "../session/host";
import { editorQueries } from "./context/queries";
import { readContextSettings } from "./context/settings";
import { Saving } from "./review/saving";
import { readProxySettings, readTerminalSettings } from "./setup/environment";
import { showWarning } from "./shared/dialogs";
import { unsavedTexts } from "./shared/paths";
import { NOTIFICATION_SECRET, setting, tokenSecret, worktreeSetup } from "./shared/settings";
import { editorCodec } from "./shared/textCodec";

async function allowLink({ label, target }: LinkQuestion): Promise<boolean | undefined> {
  const answer = await vscode.window.showWarningMessage(
    `${label} links to a file outside this workspace. Send it to Codex?`,
    { modal: true, detail: target },
    "Leave It Out",
    "Send It",
  );
  return answer && answer === "Send It";
}

export function createAutomationHost(secrets: vscode.SecretStorage): AutomationHost {
  return {
    notificationAddress: () => secrets.get(NOTIFICATION_SECRET),
    checkSettings: (folder) => ({
      rounds: setting("checkRounds"),
      timeLimitMs: setting("checkTimeLimit", folder) * 60_000,
    }),
  };
}

export function createHost(
  { globalStorageUri, extension, secrets }: vscode.ExtensionContext,
  { installDir, buffers, log }: { installDir: string; buffers: Buffers; log: Log },
): Omit<Host, "workspaceFolders"> {
  const reported = new Set<string>();
  const saving = new Saving();
  return {
    store: new Store(path.normalize(globalStorageUri.fsPath), (problem, recurs) => {
      if (reported.has(problem)) return;
      reported.add(problem);
      void showWarning(problem).then(() => recurs && reported.delete(problem));
    }),
    home: homedir(),
    server: {
      installDir,
      clientVersion: z.object({ version: z.string() }).parse(extension.packageJSON).version,
      env: process.env,
      settings: () => ({
        codexPath: setting("codexPath"),
        transport: setting("transport"),
        serverUrl: setting("serverUrl"),
        proxy: readProxySettings(),
      }),
      attachToken: async () => secrets.get(tokenSecret()),
      log,
    },
    settings: (folder) => ({
      access: setting("access"),
      profile: setting("promptProfile", folder),
      autoTitle: setting("autoTitle"),
    }),
    contextSettings: readContextSettings,
    terminalSettings: readTerminalSettings,
    worktreeSetup,
    unsavedTexts,
    textCodec: editorCodec,
    editedBuffers: buffers,
    queries: editorQueries,
    saveBeforeTurn: (folders) => saving.save(folders),
    dialogs: { askAboutSaving: (folders) => saving.ask(folders), allowLink },
    clock: systemClock,
  };
}
