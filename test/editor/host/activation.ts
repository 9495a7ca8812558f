import assert from "node:assert/strict";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const extension = () => vscode.extensions.getExtension("codex-threads.codex-threads");

async function watchActivation() {
  const starters = [];
  const record = () => starters.push(new Error().stack);
  subscribe("child_process", record);
  await extension().activate();
  // Room for work that activation set off without waiting for it. No event says that there is none.
  await sleep(1500);
  unsubscribe("child_process", record);
  return starters;
}

let activation;
/** It happens once, whichever case asks first. Gives the stack of each process that was started meanwhile. */
const activate = () => (activation ??= watchActivation());

export default {
  async "activation starts no process"() {
    const starters = await activate();
    const ours = starters.filter((stack) => stack.includes(extension().extensionPath));
    assert.deepEqual(ours, []);
    // The editor may have activated us before we listened, but even `codex --version` leaves a folder here.
    assert.deepEqual(readdirSync(process.env.CODEX_HOME), ["config.toml"]);
  },

  async "every command in the manifest is registered"() {
    await activate();
    const registered = await vscode.commands.getCommands();
    const declared = extension().packageJSON.contributes.commands.map(({ command }) => command);
    assert.ok(declared.length > 0);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  },
};
