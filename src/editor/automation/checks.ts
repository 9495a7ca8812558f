import * as vscode from "vscode";
import { commandProblem } from "../../automation/checks/threadCheck";
import { realPath } from "../../base/paths";
import type { Documents } from "../chat/documents";
import { type Feature, type Target, textOf } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { askAlone, type Choice, type Question } from "./ask";
import { workspaceTasks } from "./tasks";

/** Takes a typed command, or one of the folder's tasks. An answer without a `check` means none. */
export function checkQuestion(
  folder: string,
  current: string | undefined,
): Question<{ check: string | undefined }> {
  let tasks: Choice<never>[] = [];
  // A task's command comes from the repository, so it is shown in the box before it is taken.
  const loading = workspaceTasks(folder).then(
    (all) =>
      (tasks = all.map(({ name, command }) => ({
        label: name,
        icon: "tools",
        description: command,
        fills: command,
      }))),
    () => undefined,
  );
  return {
    placeholder: "Type a command that has to pass after Codex has changed files, or pick a task",
    typed: current,
    loading,
    choices(typed) {
      const [check, problem] = [typed.trim(), commandProblem(typed)];
      if (problem) return [{ label: problem, icon: "error" }];
      const none = { label: "No check", icon: "circle-slash", value: { check: undefined } };
      if (!check) return current ? [none, ...tasks] : tasks;
      const detail =
        "It runs in the sandbox after each turn that changes files. A failure goes back to Codex";
      const others = tasks.filter(({ fills }) => fills !== check);
      return [
        { label: "Use this command", icon: "beaker", detail, value: { check } },
        ...(current ? [none] : []),
        ...others,
      ];
    },
  };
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
        const text = textOf(argument)?.trim();
        // As after /goal, these words alone are the line's buttons, and no command.
        if (text === "run") return check.run();
        if (text === "clear") return check.set(undefined);
        if (text && text !== "edit") return check.set(text);
        const answer = await askAlone("Set Check", checkQuestion(target.session.openedAs, check.command));
        if (answer) await check.set(answer.check);
      },
      runCheck: (target) => checkOf(target).run(),
      clearCheck: (target) => checkOf(target).set(undefined),
    },
    subscriptions: [followFiles(sessions)],
  } satisfies Feature;
}
