import * as vscode from "vscode";
import { realPath } from "../../changes";
import { isInside } from "../../files/paths";
import { inert } from "../dialogs";
import type { EditorBuffers } from "./buffers";
import { pathOf, shortList, unsavedDocuments } from "./documents";

const setting = "saveBeforeTurn";
const choices = { "Always Save": "always", "Never Save": "never" } as const;

/** Codex reads the disk, so unsaved files are saved before a turn if the user wants that. */
export class Saving {
  /** Holds for this window, should the question be dismissed or the setting not be writable. */
  private answer: string | undefined;

  constructor(private readonly buffers: EditorBuffers) {}

  async beforeTurn(roots: string[]): Promise<void> {
    const documents = unsavedDocuments().filter((document) =>
      roots.some((root) => isInside(realPath(root), pathOf(document) ?? "")),
    );
    if (documents.length === 0) return;
    const chosen = vscode.workspace.getConfiguration("codexThreads").get<string>(setting, "ask");
    if ((chosen === "ask" ? (this.answer ?? (await this.ask(documents))) : chosen) !== "always") return;
    for (const document of documents) {
      if (await this.buffers.save(document).catch(() => false)) continue;
      const name = inert(vscode.workspace.asRelativePath(document.uri));
      void vscode.window.showWarningMessage(`${name} could not be saved, so Codex sees it as it is on disk.`);
    }
  }

  private async ask(documents: vscode.TextDocument[]): Promise<string> {
    const names = shortList(documents.map(({ uri }) => vscode.workspace.asRelativePath(uri)));
    const choice = await vscode.window.showInformationMessage(
      "Save unsaved files before each turn?",
      {
        modal: true,
        detail: `Codex reads files from disk. You can change this later in Settings.\n\n${names}`,
      },
      "Always Save",
      "Never Save",
    );
    const answer = (this.answer = choice ? choices[choice] : "never");
    if (choice) {
      const settings = vscode.workspace.getConfiguration("codexThreads");
      settings.update(setting, answer, vscode.ConfigurationTarget.Global).then(undefined, () => undefined);
    }
    return answer;
  }
}
