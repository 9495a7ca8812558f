import * as vscode from "vscode";
import type { TextCodec } from "../../context";
import { uriOf } from "./paths";

let settingsVersion = 0;
// All of `files` counts, because an encoding can be set for one language and `files.associations` picks the language.
vscode.workspace.onDidChangeConfiguration((event) => {
  if (event.affectsConfiguration("files")) settingsVersion++;
});

export const editorCodec: TextCodec = {
  decode: async (bytes, file) => vscode.workspace.decode(bytes, { uri: uriOf(file) }),
  encode: async (text, file) => vscode.workspace.encode(text, { uri: uriOf(file) }),
  settingsVersion: () => String(settingsVersion),
};
