import * as vscode from "vscode";
import type { Checkout } from "../../checkout/checkout";
import { scaffoldSkill, skillNameProblem } from "../../context";
import { uriOf } from "../shared/paths";

/** Asks for a name and a description, writes the skill into the checkout, and opens it. */
export async function newSkill({ root: folder, worktree }: Checkout): Promise<void> {
  const name = await vscode.window.showInputBox({
    title: "New Skill",
    prompt: "Name the skill. You will attach it as $name.",
    placeHolder: "release-notes",
    validateInput: (value) => skillNameProblem(folder, value),
  });
  if (!name) return;
  const description = await vscode.window.showInputBox({
    title: "New Skill",
    prompt: "Say what it does and when to use it. Codex chooses skills by this.",
    validateInput: (value) => (value.trim() ? undefined : "Codex loads no skill without a description."),
  });
  if (!description) return;
  await worktree?.present();
  await vscode.window.showTextDocument(uriOf(await scaffoldSkill(folder, name, description)));
}
