import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { treeOf } from "./changes";
import { startChat } from "./session";

/** A chat on the real Codex, with ways to look at its workspace and its changes. */
export async function startUndoChat(options) {
  const started = await startChat(options);
  const at = (name) => path.join(started.sandbox.workspace, name);
  const { changes } = started.chat.thread;
  return {
    ...started,
    at,
    changes,
    read: (name) => readFileSync(at(name), "utf8"),
    appears: (name) => expect.poll(() => existsSync(at(name))).toBe(true),
    tree: () => treeOf(started.sandbox.workspace),
    lastTurn: () => started.chat.rowsOf("turn").at(-1),
  };
}

export const kinds = (files) => files.map(({ kind, label }) => `${kind} ${label}`);
export const edit = (file, from, to) => [`*** Update File: ${file}`, "@@", `-${from}`, `+${to}`];
export const untilExists = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
