import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { Conflict, FileProblem, UndoOptions, UndoOutcome } from "../../changes";
import { plural } from "../../messages/words";
import { confirm, pick, shortList, showFailure, showWarning } from "../shared/dialogs";
import { nameOf } from "../shared/paths";
import { askWhichFiles } from "./chooseFiles";
import { showComparisons } from "./copies";

type Verb = "Undo" | "Redo";
type Outcome<Status> = Extract<UndoOutcome, { status: Status }>;

const describe = ({ path, reason }: FileProblem) => `${nameOf(path)}: ${reason}`;

/** Runs an undo or a redo, and asks the user about each obstacle. True if it completed in full. */
export async function carryOut(
  verb: Verb,
  act: (options: UndoOptions) => Promise<UndoOutcome>,
): Promise<boolean> {
  try {
    for (let options: UndoOptions = {}; ;) {
      const outcome = await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: verb },
        () => act(options),
      );
      const more = await respond(verb, outcome);
      if (!more) return outcome.status === "done" || outcome.status === "nothing";
      options = { ...options, ...more };
    }
  } catch (error) {
    showFailure(`${verb} failed: ${errorMessage(error)}`);
    return false;
  }
}

/** Tells the user the outcome. Returns the options to retry with if the user chooses to go on. */
async function respond(verb: Verb, outcome: UndoOutcome): Promise<UndoOptions | undefined> {
  switch (outcome.status) {
    case "commandRunning":
      return askToStop(verb, outcome);
    case "needsChoice":
      return askWhichFiles(verb, outcome.choices);
    case "conflict":
      return showConflicts(verb, outcome);
    case "partial":
      reportPartial(verb, outcome);
      break;
    case "unavailable":
      void showWarning(`${verb} is not possible. ${outcome.reason}`);
      break;
    case "nothing":
      vscode.window.setStatusBarMessage(`Nothing to ${verb.toLowerCase()}: no file was changed`, 5000);
      break;
    case "done":
      vscode.window.setStatusBarMessage(`${verb}: ${plural(outcome.restored.length, "file")} restored`, 5000);
  }
  return undefined;
}

async function askToStop(verb: Verb, { commands }: Outcome<"commandRunning">) {
  const detail = `It could write again afterwards.\n\n${shortList(commands.map((line) => line.slice(0, 200)))}`;
  const message = "A command that Codex started is still running.";
  return (await confirm(message, detail, `Stop and ${verb}`)) ? { stopCommands: true } : undefined;
}

/** A list and not a dialog, so that the diff behind it can be read before answering. */
async function showConflicts(verb: Verb, { conflicts, cleanCount }: Outcome<"conflict">) {
  const comparable = conflicts.filter(({ left, right }) => left ?? right);
  if (comparable.length > 0) await showComparisons(`${verb} Conflicts`, comparable);
  const named = (remedy: Conflict["remedy"] | "all") =>
    shortList(
      conflicts.filter((each) => remedy === "all" || each.remedy === remedy).map(describe),
      3,
    ).replaceAll("\n", "; ");
  const ways: (vscode.QuickPickItem & { options?: UndoOptions })[] = [
    {
      label: `${verb} with Its Formatting`,
      detail: named("withFormatting"),
      options: { withFormatting: true },
    },
    {
      label: `${verb} with Conflict Markers`,
      detail: named("withMarkers"),
      options: { withMarkers: true, skipConflicts: true },
    },
    {
      label: `${verb} ${plural(cleanCount, "Other File")}`,
      detail: cleanCount > 0 ? `Leaves ${named("all")}` : "",
      options: { skipConflicts: true },
    },
  ].filter(({ detail }) => detail);
  const title = `${verb} conflicts with later edits, so nothing was changed`;
  const cancel = {
    label: "Cancel",
    detail: ways.length === 0 || conflicts.some(({ remedy }) => !remedy) ? named("all") : undefined,
    options: undefined,
  };
  return (await pick([...ways, cancel], { title, placeHolder: "Choose how to go on", ignoreFocusOut: true }))
    ?.options;
}

function reportPartial(verb: Verb, { restored, failed }: Outcome<"partial">): void {
  const names = (lines: string[]) => shortList(lines, 3).replaceAll("\n", "; ") || "nothing";
  const message = `${verb} is incomplete. Not restored: ${names(failed.map(describe))}. Restored: ${names(restored.map(nameOf))}.`;
  void showWarning(message, "Show All").then(async (choice) => {
    if (!choice) return;
    const content = ["Not restored:", ...failed.map(describe), "", "Restored:", ...restored.map(nameOf)].join(
      "\n",
    );
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
  });
}
