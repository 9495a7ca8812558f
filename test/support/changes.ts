import { execFileSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
} from "node:fs";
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
    /** Returns what ends the command. */
    runInTerminal() {
      const enders = [...listeners].map((listener) => listener.userRuns());
      return () => enders.forEach((end) => end());
    },
  };
}

let serial = 0;
const newId = () => `1${String(++serial).padStart(5, "0")}`;

/** One thread, with the test playing Codex's hook calls and notifications. */
function playThread(window, key, { folder, roots, write }) {
  const commands = new Map();
  let [turnId, running] = ["", false];
  const changes = window.thread(key, {
    turnId: () => (running ? turnId : ""),
    isWorking: () => running,
    commands: async () => [...commands].map(([itemId, command]) => ({ itemId, command })),
    stop: async (itemIds) => itemIds.forEach((id) => commands.delete(id)),
  });
  const send = (method, params) =>
    changes.observe({ method, params: { threadId: key, turnId, ...params } }, true);

  /** Starts a tool, and returns what ends it. */
  async function start(tool, input, item) {
    const id = newId();
    await changes.signals.toolStarting({ threadId: key, turnId, id, tool, input, cwd: folder });
    send("item/started", { item: { ...item, id, status: "inProgress" } });
    if (item.command) commands.set(id, item.command);
    return async () => {
      commands.delete(id);
      send("item/completed", { item: { ...item, id, status: "completed" } });
      await changes.settled();
    };
  }

  const thread = {
    changes,
    send,
    async begin(setup) {
      await changes.beforeTurn({ roots, reach: "roots", ...setup });
      [turnId, running] = [newId(), true];
      send("turn/started", { turn: { id: turnId } });
      return turnId;
    },
    startCommand: (command = "work") => start("Bash", command, { type: "commandExecution", command }),
    /** `moves` maps old names to new. */
    startPatch(names, moves = {}) {
      const headings = names.flatMap((name) =>
        [`*** Update File: ${name}`, moves[name] ? `*** Move to: ${moves[name]}` : []].flat(),
      );
      const at = (name) => name && path.join(folder, name);
      const updates = names.map((name) => ({
        path: at(name),
        kind: { type: "update", move_path: at(moves[name]) },
        diff: "",
      }));
      return start("apply_patch", headings.join("\n"), { type: "fileChange", changes: updates });
    },
    async command(act, line) {
      const end = await thread.startCommand(line);
      await act();
      await end();
    },
    async patch(files) {
      const end = await thread.startPatch(Object.keys(files));
      write(files);
      await end();
    },
    async end() {
      running = false;
      send("turn/completed", { turn: { id: turnId, status: "completed" } });
      await changes.settled();
      return { turn: turnId };
    },
    /** A turn with one command, which writes these files or does this. Returns its scope. */
    async turn(work, setup) {
      await thread.begin(setup);
      await thread.command(typeof work === "function" ? work : () => write(work));
      return thread.end();
    },
    /** What the model would be told with the next message, which is then sent. */
    async hear() {
      const note = await changes.noteForModel();
      await note?.commit(await thread.begin());
      if (note) await thread.end();
      return note?.text.split("\n").slice(0, -1).join("\n");
    },
  };
  return thread;
}

/** A real folder, with real snapshots and a real log. */
export function changesIn(files = {}, { limits, prepare } = {}) {
  const root = scratchDir();
  const [folder, storage] = [path.join(root, "workspace"), path.join(root, "folders", "own")];
  mkdirSync(folder);
  writeFiles(folder, files);
  prepare?.({ folder, storage });
  const [log, buffers] = [recordingLog(), reportingBuffers()];
  const store = new Store(storage, log.warn);
  const windows = [];
  const openWindow = (other = folder) => {
    windows.push(new FolderChanges({ folder: other, store, log, buffers, limits }));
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
  const openThread = (key = "thread", within = window, roots = [folder]) =>
    playThread(within, key, { folder, roots, write });

  return {
    ...openThread(),
    ...{
      root,
      folder,
      storage,
      window,
      marks: window.marks,
      log,
      buffers,
      at,
      write,
      remove,
      openWindow,
      openThread,
    },
    read: (name) => readFileSync(at(name), "utf8"),
    tree: () => treeOf(folder),
    move(from, to) {
      mkdirSync(path.dirname(at(to)), { recursive: true });
      renameSync(at(from), at(to));
    },
    /** A save in the editor. */
    save: (more) => buffers.save(Object.keys(more).map(at), () => write(more)),
    /** Leaves a window as a kill would: whatever it was doing is never finished, and nothing is cleaned up. */
    async kill(killed = window) {
      const { timeline, storage: stored } = killed.shared;
      await timeline.dispose();
      await stored.log.dispose();
      for (const run of timeline.runs) {
        if (run.kind === "user" || timeline.owners.has(run.thread)) timeline.remove(run);
      }
      for (const thread of killed.threads) killed.threads.delete(thread);
      killed.shared.activityChanged();
      killed.presence.dispose();
      windows.splice(windows.indexOf(killed), 1);
    },
    /** The same thread in a new window. */
    async reloaded() {
      const thread = openThread("thread", openWindow());
      await thread.changes.settled();
      return thread;
    },
  };
}

export const listed = (summary) => summary.files.map((f) => `${f.kind} ${f.label} +${f.added} -${f.removed}`);
export const labels = (files) => files.map(({ label }) => label);

/** Undoes or redoes with every file ticked, the unsure ones too. */
export async function tickingAll(act, options = {}) {
  const outcome = await act(options);
  return outcome.status === "needsChoice" ? act({ ...options, chosen: outcome.choices }) : outcome;
}

/** The size of all files under a folder. */
export const bytesIn = (dir) =>
  readdirSync(dir, { recursive: true }).reduce((sum, name) => {
    const stats = lstatSync(path.join(dir, name), { throwIfNoEntry: false });
    return sum + (stats?.isFile() ? stats.size : 0);
  }, 0);

/** What Git prints, without the final line break. */
export const askGit = (cwd, ...args) =>
  execFileSync("git", args, { cwd, encoding: "latin1" }).replace(/\n$/, "");

/** A repository with an identity of its own, and a first commit unless `message` is null. */
export function initRepository(cwd, message = "one") {
  git(
    cwd,
    "init -b main",
    "config user.name Tester",
    "config user.email tester@example.com",
    "config commit.gpgsign false",
  );
  if (message === null) return;
  git(cwd, "add .");
  askGit(cwd, "commit", "--quiet", "--allow-empty", "-m", message);
}

/** The files of a commit, or with ":" of the index. */
export function filesIn(cwd, commit = "HEAD") {
  const tree = commit === ":" ? askGit(cwd, "write-tree") : commit;
  const rows = execFileSync("git", ["ls-tree", "-rz", tree], { cwd, encoding: "utf8" }).matchAll(
    /\d+ blob (\w+)\t([^\0]+)/g,
  );
  const read = (id) => execFileSync("git", ["cat-file", "blob", id], { cwd, encoding: "latin1" });
  return Object.fromEntries(Array.from(rows, ([, id, name]) => [name, read(id)]));
}

export function writeHook(cwd, name, script) {
  writeFiles(cwd, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(path.join(cwd, ".git", "hooks", name), 0o755);
}
