import * as vscode from "vscode";
import { effortName, effortNote, type Model, upgradeNote, withConfigured } from "../../messages/models";
import { type ThreadOptions } from "../../messages/options";
import { accessOptions, policyFor, type Thread } from "../../threads";
import type { Target } from "../chat/feature";
import { confirm, pick, verbatim } from "../shared/dialogs";

const FULL_ACCESS_CONFIRMED = "fullAccessConfirmed";

/** Full access is confirmed in a dialog of the editor's, which a panel cannot answer for the user. */
export async function chooseOptions(
  thread: Thread,
  options: ThreadOptions,
  globalState: vscode.Memento,
): Promise<void> {
  const { rules } = thread.checkout.config;
  const { access, permissions } = options;
  const byProfile = permissions && rules && policyFor({ access: "auto", permissions }, rules)?.writesAnywhere;
  if ((access === "full" || byProfile) && !globalState.get(FULL_ACCESS_CONFIRMED)) {
    const detail =
      "It will run any command without asking, with the network and every file that you can reach. Undo covers only the workspace.";
    if (!(await confirm("Give Codex full access?", detail, "Give Full Access"))) return;
    await globalState.update(FULL_ACCESS_CONFIRMED, true);
  }
  await thread.setOptions(options);
}

export async function pickAccess({ session, thread }: Target, globalState: vscode.Memento): Promise<void> {
  const rules = await session.readAccessRules();
  const title = "What Codex may do in this thread";
  const picked = await pick(accessOptions(rules), { title });
  if (picked) {
    await chooseOptions(thread, { access: picked.access, permissions: picked.permissions }, globalState);
  }
}

/** Whatever is typed is offered too, after the listed models that match it. */
function askForModel(listed: Model[]): Promise<Model | undefined> {
  const items = listed.map((model) => ({
    ...model,
    description: model.upgrade && upgradeNote(listed, model.upgrade, Date.now()),
    detail: model.description,
  }));
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { item: Model }>();
  Object.assign(picker, {
    title: "Model",
    placeholder: "Pick a model, or type its id",
    items: items.map(verbatim),
  });
  picker.onDidChangeValue((typed) => {
    const [first] = withConfigured(listed, typed.trim());
    const other = first && first !== listed[0] && { ...first, label: "Use this id", description: first.id };
    picker.items = (other ? [...items, { ...other, alwaysShow: true }] : items).map(verbatim);
  });
  picker.show();
  return new Promise<Model | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.item));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

export async function pickModel({ session: { account }, thread }: Target): Promise<void> {
  await account.ensureModels();
  const model = await askForModel(withConfigured(account.models, thread.checkout.config.values?.model));
  if (!model) return;
  const efforts = model.efforts.map((id) => ({
    id,
    label: effortName(id),
    description: effortNote(model, id),
    detail: model.effortDescriptions[id],
  }));
  const effort = efforts.length > 1 ? await pick(efforts, { title: "Reasoning effort" }) : undefined;
  await thread.setOptions({ model: model.id, ...(effort && { effort: effort.id }) });
}
