import * as vscode from "vscode";
import { withConfigured } from "../../messages/models";
import { effortName, type Model, type ThreadOptions } from "../../messages/view";
import { accessOptions } from "../../threads/access/options";
import { policyFor } from "../../threads/access/policy";
import { setOptions } from "../../threads/operations";
import { confirm, pick, verbatim } from "../shared/dialogs";
import type { Target } from "../target";

const FULL_ACCESS_CONFIRMED = "fullAccessConfirmed";

/** Full access is confirmed in a dialog of the editor's, which a panel cannot answer for the user. */
export async function chooseOptions({ app, thread }: Target, options: ThreadOptions): Promise<void> {
  const { globalState } = app.context;
  const { rules } = thread.session.checkout.config;
  const { access, permissions } = options;
  const byProfile = permissions && rules && policyFor({ access: "auto", permissions }, rules)?.writesAnywhere;
  if ((access === "full" || byProfile) && !globalState.get(FULL_ACCESS_CONFIRMED)) {
    const detail =
      "It will run any command without asking, with the network and every file that you can reach. Undo covers only the workspace.";
    if (!(await confirm("Give Codex full access?", detail, "Give Full Access"))) return;
    await globalState.update(FULL_ACCESS_CONFIRMED, true);
  }
  await setOptions(thread, options);
}

export async function pickAccess(target: Target): Promise<void> {
  const {
    checkout: { config: configuration },
    server,
  } = target.thread.session;
  const rules = await configuration.read((await server.connect()).connection);
  const title = "What Codex may do in this thread";
  const picked = await pick(accessOptions(rules), { title });
  if (picked) await chooseOptions(target, { access: picked.access, permissions: picked.permissions });
}

/** Whatever is typed is offered too, after the listed models that match it. */
function askForModel(listed: Model[]): Promise<Model | undefined> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { item: Model }>();
  Object.assign(picker, {
    title: "Model",
    placeholder: "Pick a model, or type its id",
    items: listed.map(verbatim),
  });
  picker.onDidChangeValue((typed) => {
    const [first] = withConfigured(listed, typed.trim());
    const other = first && first !== listed[0] && { ...first, label: "Use this id", description: first.id };
    picker.items = (other ? [...listed, { ...other, alwaysShow: true }] : listed).map(verbatim);
  });
  picker.show();
  return new Promise<Model | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.item));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

export async function pickModel({ thread }: Target): Promise<void> {
  const {
    account,
    checkout: { config: configuration },
    server,
  } = thread.session;
  if (!account.models.length) {
    // An id can be typed without the list.
    await account.refresh((await server.connect()).connection).catch(() => undefined);
  }
  const model = await askForModel(withConfigured(account.models, configuration.values?.model));
  if (!model) return;
  const efforts = model.efforts.map((id) => ({
    id,
    label: effortName(id),
    description: id === model.defaultEffort ? "default" : "",
  }));
  const effort = efforts.length > 1 ? await pick(efforts, { title: "Reasoning effort" }) : undefined;
  await setOptions(thread, { model: model.id, ...(effort && { effort: effort.id }) });
}
