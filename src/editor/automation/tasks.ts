import * as vscode from "vscode";
import { commandOfTask, type TaskCall } from "../../automation/checks/taskCommand";

const word = (each: string | vscode.ShellQuotedString) => (typeof each === "string" ? each : each.value);

/** Undefined for a task that only the editor can run, such as one that another extension carries out. */
function callOf({ execution }: vscode.Task): TaskCall | undefined {
  if (execution instanceof vscode.ProcessExecution) {
    return { ...execution.options, words: [execution.process, ...execution.args] };
  }
  if (!(execution instanceof vscode.ShellExecution)) return undefined;
  const { commandLine, command = "", args = [], options } = execution;
  return { ...options, line: commandLine ?? word(command), words: args.map(word) };
}

/** The tasks of a workspace folder that come down to one command line, those that test first. */
export async function workspaceTasks(folder: string): Promise<{ name: string; command: string }[]> {
  const isTest = ({ group }: vscode.Task) => Number(group?.id === vscode.TaskGroup.Test.id);
  const tasks = (await vscode.tasks.fetchTasks()).filter(
    ({ scope, isBackground }) => !isBackground && (typeof scope !== "object" || scope.uri.fsPath === folder),
  );
  return tasks
    .sort((a, b) => isTest(b) - isTest(a))
    .flatMap((task) => {
      const call = callOf(task);
      const command = call && commandOfTask(call, folder);
      return command ? { name: task.name, command } : [];
    });
}
