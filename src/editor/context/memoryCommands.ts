import * as vscode from "vscode";
import { textOf, type ThreadCommands } from "../chat/feature";
import { pick } from "../shared/dialogs";
import { uriOf } from "../shared/paths";
import { newSkill } from "./newSkill";

export const memoryCommands = {
  async remember({ session, thread }, argument) {
    const note = textOf(
      argument ??
        (await vscode.window.showInputBox({
          title: "Remember for this folder",
          prompt: "Only your own threads get it.",
        })),
    );
    if (!note) return;
    await session.checkout.context.remember(note);
    session.contextChanged();
    const [share, edit] = ["Share in MEMORY.md", "Edit Memory"];
    // Not awaited: the composer should not wait for a notification.
    void vscode.window
      .showInformationMessage("Codex will remember that in this folder.", share, edit)
      .then(async (choice) => {
        if (choice === share) {
          await thread.checkout.worktree?.present();
          await vscode.window.showTextDocument(uriOf(await thread.checkout.context.share(note)));
        }
        if (choice === edit) await vscode.commands.executeCommand("codexThreads.editMemory");
      });
  },
  editMemory: async ({ session }) =>
    vscode.window.showTextDocument(vscode.Uri.file(await session.checkout.context.memoryFile())),

  newSkill: ({ thread }) => newSkill(thread.checkout),
  async showSkills({ chat, thread }) {
    const skills = await thread.context.skills();
    const create = { label: "New Skill…", iconPath: new vscode.ThemeIcon("add"), name: "" };
    const items = [
      ...skills.map(({ name, description }) => ({ label: name, detail: description, name })),
      create,
    ];
    const picked = await pick(items, { title: "Use a skill", matchOnDetail: true });
    if (picked === create) return newSkill(thread.checkout);
    if (picked) thread.draft.insert(`$${picked.name} `, "");
    await chat.reveal();
  },
} satisfies ThreadCommands;
