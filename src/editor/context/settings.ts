import * as vscode from "vscode";
import { type ContextSettings, defaultContextSettings } from "../../context";
import { uriOf } from "../shared/paths";
import { untilSettingsChange } from "../shared/settings";

const strings = (value: unknown): string[] =>
  [value].flat().filter((entry): entry is string => typeof entry === "string");

export const readContextSettings = (folder: string): ContextSettings =>
  untilSettingsChange(`context ${folder}`, () => read(folder));

function read(folder: string): ContextSettings {
  const config = vscode.workspace.getConfiguration("codexThreads", uriOf(folder));
  const effective = (name: "contextFiles" | "skillRoots" | "exclude") =>
    strings(config.get(name) ?? defaultContextSettings[name]);
  const ofUser = (name: "contextFiles" | "skillRoots" | "exclude") =>
    strings(config.inspect(name)?.globalValue ?? defaultContextSettings[name]);
  const limit = config.get("contextLimit");
  return {
    contextFiles: effective("contextFiles"),
    skillRoots: effective("skillRoots"),
    user: { contextFiles: ofUser("contextFiles"), skillRoots: ofUser("skillRoots") },
    // A workspace can exclude more than the user does, never less.
    exclude: [...new Set([...ofUser("exclude"), ...effective("exclude")])],
    contextLimit: typeof limit === "number" && limit > 0 ? Math.floor(limit) : 0,
    editorTools: config.inspect("editorTools")?.globalValue !== false && config.get("editorTools") !== false,
  };
}
