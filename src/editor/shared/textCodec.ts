import * as vscode from "vscode";
import type { TextCodec } from "../../context";
import { uriOf } from "./paths";

export const editorCodec: TextCodec = {
  decode: async (bytes, file) => vscode.workspace.decode(bytes, { uri: uriOf(file) }),
};
