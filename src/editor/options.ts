import type { ThreadOptions } from "../messages/view";
import { setOptions } from "../threads/operations";
import { confirm } from "./dialogs";
import type { Target } from "./target";

const FULL_ACCESS_CONFIRMED = "fullAccessConfirmed";

/** Full access is confirmed in a dialog of the editor's, which a panel cannot answer for the user. */
export async function chooseOptions({ app, thread }: Target, options: ThreadOptions): Promise<void> {
  const { globalState } = app.context;
  if (options.access === "full" && !globalState.get(FULL_ACCESS_CONFIRMED)) {
    const detail =
      "It will run any command without asking, with the network and every file that you can reach. Undo covers only the workspace.";
    if (!(await confirm("Give Codex full access?", detail, "Give Full Access"))) return;
    await globalState.update(FULL_ACCESS_CONFIRMED, true);
  }
  await setOptions(thread, options);
}
