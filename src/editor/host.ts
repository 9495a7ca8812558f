import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import type { LinkQuestion } from "../context";
import { isInside } from "../files/paths";
import { Store } from "../files/store";
import type { Host } from "../threads/host";
import type { App } from "./app";
import { editorQueries, openBuffers, readContextSettings } from "./context";
import { inert } from "./dialogs";
import { setting, tokenSecret } from "./settings";

async function allowLink({ label, target }: LinkQuestion): Promise<boolean | undefined> {
  const answer = await vscode.window.showWarningMessage(
    `${label} links to a file outside this workspace. Send it to Codex?`,
    { modal: true, detail: target },
    "Leave It Out",
    "Send It",
  );
  return answer && answer === "Send It";
}

function problems(app: App, folders: string[]): ReturnType<Host["problems"]> {
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const file = app.sessions.underRealFolder(uri);
    if (uri.scheme !== "file" || !folders.some((folder) => isInside(folder, file))) return [];
    return diagnostics
      .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
      .map(({ range, severity, message }) => ({
        path: file,
        line: range.start.line + 1,
        message: `${vscode.DiagnosticSeverity[severity]}: ${message}`,
      }));
  });
}

export function createHost(app: App): Host {
  const { globalStorageUri, extension, secrets } = app.context;
  const reported = new Set<string>();
  return {
    store: new Store(path.normalize(globalStorageUri.fsPath), (problem) => {
      if (!reported.has(problem)) void vscode.window.showWarningMessage(inert(problem));
      reported.add(problem);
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
      profile: setting("promptProfile", app.sessions.uriOf(folder)),
    }),
    contextSettings: readContextSettings,
    openBuffers,
    editedBuffers: app.review.buffers,
    queries: editorQueries,
    problems: (folders) => problems(app, folders),
    workspaceFolders: () => app.sessions.all.map(({ folder }) => folder),
    saveBeforeTurn: (folders) => app.review.saveBeforeTurn(folders),
    allowLink,
    idleMs: { thread: 20_000, server: 5 * 60_000 },
  };
}
