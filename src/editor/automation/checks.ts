import * as vscode from "vscode";
import { commandProblem } from "../../automation/checks/threadCheck";
import { realPath } from "../../base/paths";
import type { Documents } from "../chat/documents";
import { type Feature, type Target, textOf } from "../chat/feature";
import { pick } from "../shared/dialogs";
import type { Sessions } from "../shared/sessions";
import { workspaceTasks } from "./tasks";

const TITLE = "Check";

const askForCommand = (value: string | undefined) =>
  vscode.window.showInputBox({
    title: TITLE,
    prompt:
      "It runs in the thread's sandbox after each turn that changes files. A failure goes back to Codex.",
    placeHolder: "npm test",
    value,
    ignoreFocusOut: true,
    validateInput: commandProblem,
  });

/** A task's command comes from the repository, so it is shown before it is taken. */
async function chooseCheck(openedAs: string, current: string | undefined): Promise<string | undefined> {
  const own = {
    label: current ? "Change the command…" : "Type a command…",
    description: current,
    command: current,
  };
  const tasks = workspaceTasks(openedAs).then((all) =>
    all.map(({ name, command }) => ({ label: name, description: command, command })),
  );
  const choice = await pick(
    tasks.then((all) => [{ ...own, alwaysShow: true }, ...all]),
    {
      title: TITLE,
      placeHolder: "Pick one of the workspace's tasks, or type a command",
      matchOnDescription: true,
    },
  );
  return choice && askForCommand(choice.command);
}

/** The editor sees what the user and other programs do to the files, which no thread reports. */
function followFiles(sessions: Sessions): vscode.Disposable {
  const mayDiffer = (uri?: vscode.Uri) => {
    for (const session of sessions.all) {
      const { freshness } = sessions.automationOf(session).checks;
      if (freshness.isWatching) freshness.filesMayDiffer(uri && realPath(uri.fsPath));
    }
  };
  const watcher = vscode.workspace.createFileSystemWatcher("**/*");
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(mayDiffer),
    watcher.onDidChange(mayDiffer),
    watcher.onDidDelete(mayDiffer),
    // A worktree lies outside what the editor watches.
    vscode.workspace.onDidSaveTextDocument(({ uri }) => mayDiffer(uri)),
    vscode.window.onDidEndTerminalShellExecution(() => mayDiffer()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && mayDiffer()),
  );
}

export function checkFeature(sessions: Sessions, documents: Documents) {
  const checkOf = ({ session, thread }: Target) => sessions.automationOf(session).checks.of(thread);
  return {
    actions: {
      async check(target, { action }) {
        if (action === "fix") await checkOf(target).fix();
        else await documents.show("Check.log", await checkOf(target).runner.report());
      },
    },
    threadCommands: {
      async setCheck(target, argument) {
        const check = checkOf(target);
        const command = textOf(argument) ?? (await chooseCheck(target.session.openedAs, check.command));
        if (command !== undefined) await check.set(command);
      },
      runCheck: (target) => checkOf(target).run(),
      clearCheck: (target) => checkOf(target).set(undefined),
    },
    subscriptions: [followFiles(sessions)],
  } satisfies Feature;
}
