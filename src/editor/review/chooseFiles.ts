import * as vscode from "vscode";
import type { Choice, UndoOptions } from "../../changes";
import { verbatim } from "../shared/dialogs";
import { nameOf } from "../shared/paths";
import { showComparison } from "./copies";

type Item = vscode.QuickPickItem & { choice?: Choice };

const compare = { iconPath: new vscode.ThemeIcon("diff"), tooltip: "Show the change" };

function itemOf(choice: Choice): Item {
  const { path, by, reason, comparison } = choice;
  const shown = verbatim({
    label: nameOf(path),
    description: by.join(" · ").replace(/\s+/g, " "),
    detail: reason,
  });
  return { ...shown, choice, buttons: comparison ? [compare] : [] };
}

/** Lists the files with a box each. Those whose changes may be someone else's come apart, and are not ticked. */
export function askWhichFiles(verb: string, choices: Choice[]): Promise<UndoOptions | undefined> {
  const [sure = [], unsure = []] = [false, true].map((inDoubt) =>
    choices.filter(({ reason }) => !!reason === inDoubt).map(itemOf),
  );
  const heading = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];

  const list = vscode.window.createQuickPick<Item>();
  Object.assign(list, {
    title: `Tick the files to ${verb.toLowerCase()}`,
    placeholder:
      unsure.length > 0
        ? "Unsure changes are left alone unless you tick them"
        : "Untick what should stay as it is",
    canSelectMany: true,
    ignoreFocusOut: true,
    items: [...heading("By Codex", sure), ...heading("Unsure", unsure)],
  });
  list.selectedItems = sure;
  return new Promise((resolve) => {
    list.onDidTriggerItemButton(
      ({ item }) => item.choice?.comparison && showComparison("Change", item.choice.comparison),
    );
    list.onDidAccept(() => {
      resolve({ chosen: list.selectedItems.flatMap(({ choice }) => choice ?? []) });
      list.hide();
    });
    list.onDidHide(() => {
      resolve(undefined);
      list.dispose();
    });
    list.show();
  });
}
