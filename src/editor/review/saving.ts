import * as vscode from "vscode";
import { isInside } from "../../base/paths";
import { shortList, showWarning } from "../shared/dialogs";
import { unsavedDocuments } from "../shared/paths";
import { changeSetting, setting } from "../shared/settings";

const choices = { "Always Save": "always", "Never Save": "never" } as const;

/** Codex reads the disk, so unsaved files are saved before a turn if the user wants that. */
export class Saving {
  /** Holds for this window, should the setting not be writable. */
  private answer: "always" | "never" | undefined;

  async beforeTurn(roots: string[]): Promise<void> {
    const documents = [...unsavedDocuments()].flatMap(([file, document]) =>
      roots.some((root) => isInside(root, file)) ? document : [],
    );
    if (documents.length === 0) return;
    const chosen = setting("saveBeforeTurn");
    if ((chosen === "ask" ? (this.answer ?? (await this.ask(documents))) : chosen) !== "always") return;
    for (const document of documents) {
      if (await document.save().then(undefined, () => false)) continue;
      const name = vscode.workspace.asRelativePath(document.uri);
      void showWarning(`${name} could not be saved, so Codex sees it as it is on disk.`);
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
    if (!choice) throw new Error("You cancelled the question about unsaved files.");

    const answer = choices[choice];
    await changeSetting("saveBeforeTurn", answer).then(undefined, () => (this.answer = answer));
    return answer;
  }
}
