import * as vscode from "vscode";
import { pick } from "./dialogs";

export interface ConflictQuestion<Way> {
  title: string;
  /** What conflicts, and why. */
  reasons: string;
  ways: Way[];
  /** The title of the diff that has been opened for it. */
  diff: string;
}

/**
 * Asks how to go on from a conflict. It is a list and not a dialog, with one line for each way, so that the diff behind
 * it can be read. Choosing a way closes the diff, which would soon show a conflict that is gone.
 */
export async function askHowToGoOn<Way extends { label: string; description: string }>({
  title,
  reasons,
  ways,
  diff,
}: ConflictQuestion<Way>): Promise<Way | undefined> {
  const cancel = { label: "Cancel", detail: ways.length === 0 ? reasons : undefined };
  const placeHolder = ways.length > 0 ? reasons : undefined;
  const picked = await pick([...ways, cancel], { title, placeHolder, ignoreFocusOut: true });
  const way = ways.find((each) => each === picked);
  if (!way) return undefined;
  // Stable API has no type for the tab of a diff of several files. The editor adds their count to its title.
  const tabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
  await vscode.window.tabGroups.close(
    tabs.filter(
      ({ label, input, isDirty }) =>
        label.startsWith(`${diff} (`) && !isDirty && !(input instanceof vscode.TabInputText),
    ),
    true,
  );
  return way;
}
