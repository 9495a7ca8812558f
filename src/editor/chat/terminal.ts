import * as vscode from "vscode";

/** Types a command and leaves Enter to the user. */
export function typeInTerminal(text: string, cwd: string): void {
  if (/\p{Cc}/u.test(text))
    throw new Error("Only one line can be typed. Copy this, and paste it in the terminal.");
  const terminal = vscode.window.createTerminal({ cwd });
  terminal.show();
  terminal.sendText(text, false);
}
