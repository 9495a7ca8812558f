import { execFile } from "node:child_process";
import { promisify } from "node:util";
import pLimit from "p-limit";
import * as vscode from "vscode";
import { type Dialect, dialectOf, isPosix, oneLine } from "./oneLine";

/** Ctrl+E and Ctrl+U, so that a command never joins what is already at a POSIX shell's prompt. */
const CLEAR_LINE = "\x05\x15";
const LONGEST_START_MS = 3000;

const terminals = new Set<CommandTerminal>();

/** A terminal of ours. The user's own are never typed into. */
class CommandTerminal {
  private readonly terminal: vscode.Terminal;
  private readonly started: Promise<void>;
  private busy = false;
  /** We have typed something since the last command began. */
  private typed = false;

  constructor(
    readonly cwd: string,
    readonly dialect: Dialect,
  ) {
    const { window } = vscode;
    this.terminal = window.createTerminal({ cwd, name: "Codex Threads", isTransient: true });
    const ours = (act: () => void) => (event: { terminal: vscode.Terminal }) => {
      if (event.terminal === this.terminal) act();
    };
    const listeners = [
      window.onDidStartTerminalShellExecution(ours(() => ([this.busy, this.typed] = [true, false]))),
      window.onDidEndTerminalShellExecution(ours(() => (this.busy = false))),
      window.onDidCloseTerminal((closed) => {
        if (closed !== this.terminal) return;
        terminals.delete(this);
        vscode.Disposable.from(...listeners).dispose();
      }),
    ];
    // Keys that come before the first prompt could answer a question of the shell's start-up files.
    this.started = new Promise((resolve) => {
      listeners.push(window.onDidChangeTerminalShellIntegration(ours(resolve)));
      setTimeout(resolve, LONGEST_START_MS);
    });
  }

  async canTake(): Promise<boolean> {
    if (this.typed && !isPosix(this.dialect)) return false;
    return this.terminal.shellIntegration ? !this.busy : this.isShellInForeground();
  }

  async type(line: string): Promise<void> {
    this.terminal.show();
    await this.started;
    this.terminal.sendText(isPosix(this.dialect) ? CLEAR_LINE + line : line, false);
    this.typed = true;
  }

  /** For a shell that does not report its commands. False where there is no `ps` to ask. */
  private async isShellInForeground(): Promise<boolean> {
    const pid = String(await this.terminal.processId);
    const listing = await promisify(execFile)("/bin/ps", ["-o", "tpgid=,comm=", "-p", pid]).catch(
      () => undefined,
    );
    const [, group, program = ""] = /(\d+) +-?(.+)/.exec(listing?.stdout ?? "") ?? [];
    return group === pid && isPosix(dialectOf(program));
  }
}

async function terminalFor(cwd: string, dialect: Dialect): Promise<CommandTerminal> {
  for (const each of terminals) {
    if (each.cwd === cwd && each.dialect === dialect && (await each.canTake())) return each;
  }
  const opened = new CommandTerminal(cwd, dialect);
  terminals.add(opened);
  return opened;
}

const inTurn = pLimit(1);

/** Types a command at a prompt, and leaves Enter to the user. */
export function typeInTerminal(text: string, cwd: string): Promise<void> {
  const dialect = dialectOf(vscode.env.shell);
  const line = oneLine(text, dialect);
  return inTurn(async () => (await terminalFor(cwd, dialect)).type(line));
}
