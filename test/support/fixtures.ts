import path from "node:path";
import { expect } from "vitest";
import { Store } from "../../src/base/store";
import { writeFiles } from "./sandbox.mjs";
import { bareServer, scriptedSandbox } from "./server";

// A fixture holds files as a release wrote them. It is never regenerated: a new format adds another.

/** Turns `$WORKSPACE/a.txt` and the like into paths of this machine. */
const toJson = (value, roots) =>
  JSON.stringify(value).replace(/\$(WORKSPACE|STORE|HOME)([\w./-]*)/g, (_all, root, rest) =>
    JSON.stringify(path.join(roots[root], rest)).slice(1, -1),
  );

/** A file is given as its text, as "base64,…", as a JSON document, or as an array of JSON lines. */
function contentOf(file, roots) {
  if (typeof file === "string") {
    return file.startsWith("base64,") ? Buffer.from(file.slice(7), "base64") : file;
  }
  return Array.isArray(file) ? file.map((line) => `${toJson(line, roots)}\n`).join("") : toJson(file, roots);
}

function writeAll(dir, files, roots) {
  for (const [name, file] of Object.entries(files)) writeFiles(dir, { [name]: contentOf(file, roots) });
}

export const storeOf = (sandbox, folder = sandbox.workspace) =>
  new Store(sandbox.storage, () => undefined).child("folders", folder).dir;

export const writeStore = (dir, workspace, files) =>
  writeAll(dir, files, { WORKSPACE: workspace, STORE: dir });

/** Codex reads turns from a database, which a fixture leaves out. It fills that from a thread's file when it resumes it. */
async function indexThreads(sandbox, names) {
  const server = bareServer(sandbox);
  const { connection } = await server.connect();
  for (const threadId of names.flatMap((name) => /rollout-.*(.{36})\.jsonl$/.exec(name)?.[1] ?? [])) {
    await connection.request("thread/resume", { threadId, excludeTurns: true });
    const turns = () => connection.request("thread/turns/list", { threadId, itemsView: "notLoaded" });
    await expect.poll(turns).not.toMatchObject({ data: [] });
  }
  await server.stop();
}

/** A sandbox as a release left it: the folder's store, the repository, and in the home Codex's threads and our worktrees. */
export async function sandboxFrom({ store, workspace, home, tab = null }) {
  const { model, sandbox } = await scriptedSandbox();
  const roots = { STORE: storeOf(sandbox), WORKSPACE: sandbox.workspace, HOME: sandbox.home };
  writeAll(roots.STORE, store, roots);
  writeAll(roots.WORKSPACE, workspace, roots);
  writeAll(roots.HOME, home, roots);
  await indexThreads(sandbox, Object.keys(home));
  return { model, sandbox, tab: JSON.parse(toJson(tab, roots)) };
}
