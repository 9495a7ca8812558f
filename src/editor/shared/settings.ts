import * as vscode from "vscode";
import * as z from "zod";
import type { SetupCommand } from "../../checkout/worktree";
import { accessModes } from "../../messages/access";
import { uriOf } from "./paths";

/** An unknown value reads as the default. An unknown `access` reads as Ask first, since the default could allow more. */
const schemas = {
  codexPath: z.string().catch(""),
  transport: z.enum(["stdio", "websocket", "attach"]).catch("stdio"),
  serverUrl: z.string().catch(""),
  access: z.enum(accessModes).catch("ask"),
  promptProfile: z.enum(["standard", "lean"]).catch("standard"),
  followUp: z.enum(["queue", "steer"]).catch("queue"),
  editorContext: z.boolean().catch(true),
  notifications: z.boolean().catch(true),
  autoTitle: z.boolean().catch(true),
  reviewMarks: z.boolean().catch(true),
  saveBeforeTurn: z.enum(["ask", "always", "never"]).catch("ask"),
  worktreeSetup: z.string().catch(""),
  checkRounds: z.int().min(0).catch(5),
  checkTimeLimit: z.number().positive().max(1440).catch(10),
};
type Settings = { [Name in keyof typeof schemas]: z.infer<(typeof schemas)[Name]> };

/** The editor takes a millisecond to work out a setting, and a panel needs several for every frame. */
const remembered = new Map<string, unknown>();
// These listeners are added as the extension loads, and so run before any that reads a setting.
vscode.workspace.onDidChangeConfiguration(() => remembered.clear());
vscode.workspace.onDidChangeWorkspaceFolders(() => remembered.clear());

/** Calls `read` once for each key, and again after the settings have changed. */
export function untilSettingsChange<T>(key: string, read: () => T): T {
  if (!remembered.has(key)) remembered.set(key, read());
  return remembered.get(key) as T;
}

/** `folder` is a real path. */
export function setting<Name extends keyof Settings>(name: Name, folder?: string): Settings[Name] {
  return untilSettingsChange(`${name} ${folder ?? ""}`, () => {
    const config = vscode.workspace.getConfiguration("codexThreads", folder ? uriOf(folder) : undefined);
    return schemas[name].parse(config.get(name)) as Settings[Name];
  });
}

/** A text that the user has in their own settings is theirs, even where the workspace repeats it. */
export function worktreeSetup(folder: string): SetupCommand | undefined {
  const command = setting("worktreeSetup", folder);
  const own = vscode.workspace.getConfiguration("codexThreads").inspect("worktreeSetup")?.globalValue;
  return command.trim() ? { command, fromWorkspace: command !== own } : undefined;
}

/** In the user's settings. Undefined restores the default. */
export const changeSetting = <Name extends keyof Settings>(name: Name, value: Settings[Name] | undefined) =>
  vscode.workspace.getConfiguration("codexThreads").update(name, value, vscode.ConfigurationTarget.Global);

/** The name of the token's secret. It has the server's address, so that one server's token never goes to another. */
export const tokenSecret = () => `serverToken:${setting("serverUrl")}`;

export const NOTIFICATION_SECRET = "notificationAddress";
