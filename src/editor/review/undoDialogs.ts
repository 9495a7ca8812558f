import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { Conflict, FileProblem, UndoOptions, UndoOutcome } from "../../changes";
import { plural } from "../../messages/words";
import { askHowToGoOn } from "../shared/conflicts";
import { confirm, shortList, showFailure, showWarning } from "../shared/dialogs";
import { nameOf } from "../shared/paths";
import { askWhichFiles } from "./chooseFiles";
import { showComparisons } from "./copies";

type Verb = "Undo" | "Redo";
type Outcome<Status> = Extract<UndoOutcome, { status: Status }>;

const describe = ({ path, reason }: FileProblem) => `${nameOf(path)}: ${reason}`;
const inOneLine = (lines: string[]) => shortList(lines, 3).replaceAll("\n", "; ");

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

async function showConflicts(verb: Verb, { conflicts, cleanCount }: Outcome<"conflict">) {
  const comparable = conflicts.filter(({ left, right }) => left ?? right);
  const diff = `${verb} Conflicts`;
  if (comparable.length > 0) await showComparisons(diff, comparable);
  const names = (some: Conflict[]) => inOneLine(some.map(({ path }) => nameOf(path)));
  const curedBy = (remedy: Conflict["remedy"]) => names(conflicts.filter((each) => each.remedy === remedy));
  const ways: { label: string; description: string; options: UndoOptions }[] = [
    {
      label: `${verb} with Its Formatting`,
      description: curedBy("withFormatting"),
      options: { withFormatting: true },
    },
    {
      label: `${verb} with Conflict Markers`,
      description: curedBy("withMarkers"),
      options: { withMarkers: true, skipConflicts: true },
    },
    {
      label: `${verb} ${plural(cleanCount, "Other File")}`,
      description: cleanCount > 0 ? `Leaves out ${names(conflicts)}` : "",
      options: { skipConflicts: true },
    },
  ].filter(({ description }) => description);
  const title = `${verb} conflicts with later edits, so nothing was changed`;
  return (await askHowToGoOn({ title, reasons: inOneLine(conflicts.map(describe)), ways, diff }))?.options;
}

function reportPartial(verb: Verb, { restored, failed }: Outcome<"partial">): void {
  const names = (lines: string[]) => inOneLine(lines) || "nothing";
  const message = `${verb} is incomplete. Not restored: ${names(failed.map(describe))}. Restored: ${names(restored.map(nameOf))}.`;
  void showWarning(message, "Show All").then(async (choice) => {
    if (!choice) return;
    const content = ["Not restored:", ...failed.map(describe), "", "Restored:", ...restored.map(nameOf)].join(
      "\n",
    );
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
  });
}
