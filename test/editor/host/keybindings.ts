import assert from "node:assert/strict";
import * as vscode from "vscode";
import { contributes } from "../../../package.json";

export default {
  async "no key of ours starts like one of VS Code's"() {
    const defaults = await vscode.commands
      .executeCommand("workbench.action.openDefaultKeybindingsFile")
      .then(() => vscode.window.activeTextEditor.document.getText());
    const theirs = [...defaults.matchAll(/"key": "([^" ]+)[^"]*",\s*"command": "(?!codexThreads\.)/g)].map(
      ([, first]) => first,
    );
    assert.ok(theirs.includes("f1"));
    const ours = contributes.keybindings
      .flatMap(({ key, mac }) => [key, mac])
      .map((chord) => chord.split(" ")[0]);
    assert.deepEqual(
      ours.filter((first) => theirs.includes(first)),
      [],
    );
  },
};
