import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { FileProblem, UndoOptions, UndoOutcome } from "../../changes";
import { plural } from "../../messages/words";
import { confirm, shortList, showFailure, showWarning } from "../shared/dialogs";
import { nameOf } from "../shared/paths";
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
      if (!more) return outcome.status === "done";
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
    case "needsConfirmation":
      return askDespiteDoubts(verb, outcome);
    case "conflict":
      return showConflicts(verb, outcome);
    case "partial":
      reportPartial(verb, outcome);
      break;
    case "unavailable":
      void showWarning(`${verb} is not possible. ${outcome.reason}`);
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

/** Not modal, so that the preview can be read before answering. */
async function askDespiteDoubts(verb: Verb, { doubts, preview }: Outcome<"needsConfirmation">) {
  if (preview.length === 0) return { confirmed: true };
  await showComparisons(`What ${verb} Would Change`, preview);
  const message = `${doubts.join(" ")} ${verb} the changes shown, in ${plural(preview.length, "file")}?`;
  const choice = await showWarning(message, `${verb} Anyway`, "Cancel");
  return choice === `${verb} Anyway` ? { confirmed: true } : undefined;
}

async function showConflicts(verb: Verb, { conflicts, cleanCount }: Outcome<"conflict">) {
  await showComparisons(`${verb} Conflicts`, conflicts);
  const message = `${verb} conflicts with later edits, so nothing was changed. ${shortList(conflicts.map(describe), 3)}.`;
  const actions = new Map<string, UndoOptions>();
  if (conflicts.some(({ markable }) => markable)) {
    actions.set(`${verb} with Conflict Markers`, { withMarkers: true, skipConflicts: true });
  }
  if (cleanCount > 0) actions.set(`${verb} ${plural(cleanCount, "Other File")}`, { skipConflicts: true });
  const answer = showWarning(message.replaceAll("\n", "; "), ...actions.keys());
  return actions.size > 0 ? actions.get((await answer) ?? "") : undefined;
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
