import { execFileSync } from "node:child_process";
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { Store } from "../../src/base/store";
import { FolderChanges } from "../../src/changes";
import { noBuffers } from "../../src/changes/buffers";
import { scratchDir, writeFiles } from "./sandbox.mjs";
import { recordingLog } from "./server";

/** Everything under a folder, exactly: names, modes, bytes and link targets. */
export function treeOf(root, within = "") {
  return Object.fromEntries(
    readdirSync(path.join(root, within)).flatMap((name) => {
      const [relative, file] = [path.posix.join(within, name), path.join(root, within, name)];
      const stats = lstatSync(file);
      if (stats.isDirectory()) return [[relative, "folder"], ...Object.entries(treeOf(root, relative))];
      if (stats.isSymbolicLink()) return [[relative, `link to ${readlinkSync(file)}`]];
      return [[relative, `${stats.mode.toString(8)} ${readFileSync(file, "latin1")}`]];
    }),
  );
}

/** Runs Git once for each line of arguments. */
export function git(cwd, ...lines) {
  for (const line of lines) {
    execFileSync(
      "git",
      `-c user.name=T -c user.email=t@example.com -c commit.gpgsign=false ${line}`.split(" "),
      { cwd, stdio: "pipe" },
    );
  }
}

/** Stands in for the editor, as far as a recording hears of it. */
export function reportingBuffers() {
  const listeners = new Set();
  return {
    ...noBuffers,
    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async save(paths, write) {
      const finishers = await Promise.all([...listeners].map((listener) => listener.userWrites(paths)));
      write();
      await Promise.all(finishers.map((finish) => finish()));
    },
  };
}

let serial = 0;
const newId = () => String(++serial).padStart(6, "0");

/** A real folder and real checkpoints, with the test playing Codex's notifications. */
export function changesIn(files = {}, { limits } = {}) {
  const root = scratchDir();
  const [folder, storage] = ["workspace", "storage"].map((name) => path.join(root, name));
  mkdirSync(folder);
  writeFiles(folder, files);
  const [log, buffers] = [recordingLog(), reportingBuffers()];
  const store = new Store(storage, log.warn);
  const windows = [];
  const openWindow = () => {
    windows.push(new FolderChanges({ folder, store, log, buffers, limits }));
    return windows.at(-1);
  };
  const remove = async () => {
    await Promise.all(windows.splice(0).map((each) => each.dispose()));
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  };
  onTestFinished(remove);

  const at = (name) => path.join(folder, name);
  const write = (more) => writeFiles(folder, more);
  const window = openWindow();

  function openThread(name = "thread", within = window, roots = [folder]) {
    const changes = within.thread(store.child(name), { running: async () => [], stop: async () => {} });
    let turnId;
    const send = (method, params) =>
      changes.observe({ method, params: { threadId: name, turnId, ...params } });
    const thread = {
      changes,
      send,
      async begin() {
        await changes.beforeTurn(roots);
        turnId = newId();
        send("turn/started", { turn: { id: turnId } });
        return turnId;
      },
      async item(item, act) {
        const id = newId();
        send("item/started", { item: { ...item, id } });
        await act();
        send("item/completed", { item: { ...item, id, status: "completed" } });
        await changes.settled();
      },
      command: (act) => thread.item({ type: "commandExecution", command: "work" }, act),
      async end() {
        send("turn/completed", { turn: { id: turnId, status: "completed" } });
        await changes.settled();
        return { turn: turnId };
      },
      /** A turn with one command, which writes these files or does this. Returns its scope. */
      async turn(work) {
        await thread.begin();
        await thread.command(typeof work === "function" ? work : () => write(work));
        return thread.end();
      },
    };
    return thread;
  }

  return {
    ...openThread(),
    ...{ root, folder, storage, window, marks: window.marks, log, at, write, remove, openWindow, openThread },
    read: (name) => readFileSync(at(name), "utf8"),
    tree: () => treeOf(folder),
    /** A save in the editor. */
    save: (more) => buffers.save(Object.keys(more).map(at), () => write(more)),
  };
}

export const listed = (summary) => summary.files.map((f) => `${f.kind} ${f.label} +${f.added} -${f.removed}`);
