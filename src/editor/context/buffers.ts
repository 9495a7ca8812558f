import * as vscode from "vscode";
import type { OpenBuffers } from "../../context";
import { realPathOf } from "./uris";

/** On the desktop, the editor opens files in its own storage, such as the memory, under the second scheme. */
const onDisk = new Set(["file", "vscode-userdata"]);

export const openBuffers: OpenBuffers = {
  unsaved: () =>
    Promise.resolve(
      new Map(
        vscode.workspace.textDocuments
          .filter(({ isDirty, uri }) => isDirty && onDisk.has(uri.scheme))
          .map((document) => [realPathOf(document.uri), document.getText()]),
      ),
    ),
};
