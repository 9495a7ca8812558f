import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import { Store } from "../base/store";
import type { LinkQuestion } from "../context";
import type { Host } from "../session/host";
import type { App } from "./app";
import { editorQueries, readContextSettings } from "./context";
import { showWarning } from "./shared/dialogs";
import { unsavedDocuments, uriOf } from "./shared/paths";
import { setting, tokenSecret } from "./shared/settings";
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

export function createHost(app: App): Host {
  const { globalStorageUri, extension, secrets } = app.context;
  const reported = new Set<string>();
  return {
    store: new Store(path.normalize(globalStorageUri.fsPath), (problem, recurs) => {
      if (reported.has(problem)) return;
      reported.add(problem);
      void showWarning(problem).then(() => recurs && reported.delete(problem));
    }),
    home: homedir(),
    server: {
      installDir: app.installer.dir,
      clientVersion: z.object({ version: z.string() }).parse(extension.packageJSON).version,
      env: process.env,
      settings: () => ({
        codexPath: setting("codexPath"),
        transport: setting("transport"),
        serverUrl: setting("serverUrl"),
      }),
      attachToken: async () => secrets.get(tokenSecret()),
      log: app.log,
    },
    settings: (folder) => ({
      access: setting("access"),
      profile: setting("promptProfile", uriOf(folder)),
    }),
    contextSettings: readContextSettings,
    unsavedTexts: () =>
      new Map([...unsavedDocuments()].map(([file, document]) => [file, document.getText()])),
    textCodec: editorCodec,
    editedBuffers: app.review.buffers,
    queries: editorQueries,

    workspaceFolders: () => app.sessions.all.map(({ folder }) => folder),
    saveBeforeTurn: (folders) => app.review.saveBeforeTurn(folders),
    allowLink,
    idleMs: { thread: 20_000, server: 5 * 60_000 },
  };
}
