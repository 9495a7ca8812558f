import * as vscode from "vscode";
import { isInside } from "../../base/paths";
import { shortList, showWarning } from "../shared/dialogs";
import { nameOf, unsavedFiles } from "../shared/paths";
import { changeSetting, setting } from "../shared/settings";

const choices = { "Always Save": "always", "Never Save": "never" } as const;

const unsavedIn = (folders: string[]) =>
  unsavedFiles().flatMap(([file, document]) =>
    folders.some((folder) => isInside(folder, file)) ? document : [],
  );

/** Codex reads the disk, so unsaved files are saved before a turn if the user wants that. */
export class Saving {
  /** The user's answer, if it could not be written to their settings. It holds until the window closes. */
  private answer: "always" | "never" | undefined;

  async ask(folders: string[]): Promise<void> {
    const documents = this.choice === "ask" ? unsavedIn(folders) : [];
    if (documents.length === 0) return;
    const names = shortList(documents.map(({ uri }) => nameOf(uri.fsPath)));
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
    await changeSetting("saveBeforeTurn", answer).then(undefined, () => undefined);
    // The write may have failed, or a workspace's setting may win over it.
    if (setting("saveBeforeTurn") === "ask") this.answer = answer;
  }

  async save(folders: string[]): Promise<void> {
    if (this.choice !== "always") return;
    for (const document of unsavedIn(folders)) {
      if (await document.save().then(undefined, () => false)) continue;
      const name = nameOf(document.uri.fsPath);
      void showWarning(`${name} could not be saved, so Codex sees it as it is on disk.`);
    }
  }

  private get choice() {
    const chosen = setting("saveBeforeTurn");
    return chosen === "ask" ? (this.answer ?? chosen) : chosen;
  }
}
