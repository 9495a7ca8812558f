import { randomUUID } from "node:crypto";
import path from "node:path";
import * as vscode from "vscode";
import { type Anchor, anchorAt } from "../../changes";
import type { Checkout } from "../../checkout/checkout";
import { placeLabel } from "../../messages/links";
import type { SubmitRequest } from "../../threads";
import { confirm } from "../shared/dialogs";
import { linesOf, rangeOf } from "../shared/lines";
import { maySend } from "../shared/maySend";
import { isUnsaved, underRealFolder } from "../shared/paths";
import { setting } from "../shared/settings";

const LINES_AROUND_CURSOR = 20;
const HOW =
  "Edit the file with a patch, and change other code only where this needs it. Run no tests, and answer in a sentence.";

/** Asks what an edit should do, and words that for the model. */
export class Instructions {
  /** One that was typed and never sent, which the next box starts with. */
  private unsent = "";

  /** Undefined if the user backs out. */
  async ask(
    editor: vscode.TextEditor,
    checkout: Checkout,
  ): Promise<{ request: SubmitRequest; anchor: Anchor } | undefined> {
    const { document } = editor;
    const file = underRealFolder(document.uri);
    const name = checkout.nameOf(file);
    const instruction = await this.prompt(placeLabel(path.basename(file), linesOf(editor.selection)));
    if (!instruction || !(await maySend({ checkout }, file)) || !(await isSavedInTime(document))) {
      return undefined;
    }
    this.unsent = "";

    // Read only now: the file may have changed while the box was open, and the selection has moved with it.
    const { selection } = editor;
    const lines = linesOf(selection);
    const [first, last] = lines;
    const shown: typeof lines = selection.isEmpty
      ? [Math.max(0, first - LINES_AROUND_CURSOR), Math.min(document.lineCount, last + LINES_AROUND_CURSOR)]
      : lines;
    const where = selection.isEmpty
      ? `This is about the code at my cursor, on line ${first + 1}. The lines around it are attached.`
      : `This is about the attached selection.`;
    const text = document.getText(selection.isEmpty ? rangeOf(document, shown) : selection);
    const attachment = {
      id: randomUUID(),
      kind: "selection" as const,
      label: placeLabel(name, shown),
      path: file,
      text,
    };
    return {
      request: { text: `${instruction}\n\n${where} ${HOW}`, attachments: [attachment], origin: "user" },
      anchor: anchorAt(document.getText(), lines),
    };
  }

  private async prompt(place: string): Promise<string | undefined> {
    const typed = await vscode.window.showInputBox({
      title: `Edit ${place} with Codex`,
      placeHolder: "What should change?",
      value: this.unsent,
      validateInput: (text) => void (this.unsent = text),
    });
    return typed?.trim();
  }
}

/** Codex edits the file on disk. Unless the user never wants files saved, the turn itself sees to that. */
async function isSavedInTime(document: vscode.TextDocument): Promise<boolean> {
  if (!isUnsaved(document) || setting("saveBeforeTurn") !== "never") return true;
  const question = `Save ${path.basename(document.uri.fsPath)} first?`;
  return (await confirm(question, "Codex edits the file as it is on disk.", "Save")) && document.save();
}
