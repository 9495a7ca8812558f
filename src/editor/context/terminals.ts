import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import * as vscode from "vscode";
import type { Thread } from "../../threads";
import { bounded, CommandRecord } from "../../threads";
import { confirm } from "../shared/dialogs";

function requireTerminal(): vscode.Terminal {
  const terminal = vscode.window.activeTerminal;
  if (!terminal) throw new Error("There is no terminal. Open one and run a command.");
  return terminal;
}

/** A second borrower would take the first one's mark for the user's text. */
const inTurn = pLimit(1);

/**
 * What one of the terminal's Copy commands gives. Of the clipboard only the text can be put back, so this is undefined
 * if it holds none and the user would rather keep what else it may hold.
 */
const copied = (command: string, what: string) =>
  inTurn(async () => {
    const { clipboard } = vscode.env;
    const saved = await clipboard.readText();
    const detail =
      "It has to pass through the clipboard. If you have copied an image, that will be replaced.";
    if (!saved && !(await confirm(`Attach ${what}?`, detail, "Attach"))) return undefined;
    // With nothing to copy the clipboard is left as it is, and the user's own text must not pass for the terminal's.
    const mark = randomUUID();
    try {
      await clipboard.writeText(mark);
      await vscode.commands.executeCommand(`workbench.action.terminal.${command}`);
      return (await clipboard.readText()).replace(mark, "").trimEnd();
    } finally {
      await clipboard.writeText(saved);
    }
  });

/** Remembers the last command of each terminal, in memory, and attaches that or the selection. */
export class Terminals implements vscode.Disposable {
  private readonly last = new WeakMap<vscode.Terminal, CommandRecord>();
  private readonly records = new WeakMap<vscode.TerminalShellExecution, CommandRecord>();
  private readonly subscriptions = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((event) => this.record(event)),
    vscode.window.onDidEndTerminalShellExecution(({ execution, exitCode }) => {
      const record = this.records.get(execution);
      if (!record) return;
      // By now the shell may have reported the command line more exactly.
      [record.commandLine, record.ended] = [execution.commandLine.value, { exitCode }];
    }),
  );

  async attachCommand({ draft }: Thread): Promise<string | undefined> {
    const terminal = requireTerminal();
    const record = this.last.get(terminal);
    if (!record) {
      const cause = terminal.shellIntegration
        ? "No command has run in this terminal since the window opened."
        : "This terminal's shell does not report its commands.";
      throw new Error(`${cause} Select text in it, and attach that.`);
    }
    if (record.ended && record.missedStart) {
      const output = await copied("copyLastCommandOutput", "the last command's output");
      if (output === undefined) return undefined;
      if (output && record === this.last.get(terminal)) record.replace(output);
    }
    return draft.attachText("terminal", record.text);
  }

  async attachSelection({ draft }: Thread): Promise<string | undefined> {
    requireTerminal();
    const selected = await copied("copySelection", "the terminal's selection");
    if (selected === "") {
      throw new Error("Nothing is selected in the terminal. Select some text in it first.");
    }
    return selected && draft.attachText("terminal", bounded(selected));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async record({ terminal, execution }: vscode.TerminalShellExecutionStartEvent): Promise<void> {
    // Enter at an empty prompt counts as a command in some shells.
    if (!execution.commandLine.value.trim()) return;
    const record = new CommandRecord(execution.commandLine.value, execution.cwd?.fsPath);
    this.last.set(terminal, record);
    this.records.set(execution, record);
    for await (const data of execution.read()) record.append(data);
  }
}
