import { readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { onExit } from "signal-exit";
import { openEditor } from "./editor.mjs";
import { readTree, restoreTree } from "./fileTree.mjs";
import { composer } from "./panel.mjs";
import { writeFiles } from "./sandbox.mjs";
import { choreKeys, clearWindow, showEmptyThread, writeSettings } from "./windowReset.mjs";

/** Windows that earlier test files have left open, by the options that a window cannot change. */
const openWindows = new Map();

/**
 * A window that test files take over from each other, since opening one costs more than most files' tests.
 * It takes `openEditor`'s `folders`, `config`, `tables`, `files`, `settings` and `prepare`, and has a `link`.
 * Call its `reset()` before each test, which gives the side bar's panel: on an empty thread, with the focus.
 */
export async function openSharedEditor({ folders, config, tables, files = {}, settings, prepare } = {}) {
  const key = JSON.stringify([folders, config]);
  const { editor, start } = openWindows.get(key) ?? (await openWindow({ folders, config }));
  // If this file cannot take the window over, the next one opens another.
  openWindows.delete(key);

  const { sandbox } = editor;
  const live = JSON.stringify({ ...JSON.parse(start.settings.live), ...settings }, null, 2);
  await clearWindow(editor, { ...start.settings, live });
  for (const folder of folders ?? ["."]) empty(path.join(sandbox.workspace, folder));
  sandbox.configure({ config, tables });
  sandbox.write(files);
  if (!folders && ".vscode/settings.json" in files) {
    const file = path.join(sandbox.workspace, ".vscode/settings.json");
    await writeSettings(editor, file, files[".vscode/settings.json"]);
  }
  await prepare?.(editor);
  const tree = readTree(sandbox.workspace);
  openWindows.set(key, { editor, start });

  return Object.assign(editor, {
    async reset() {
      await clearWindow(editor, { ...start.settings, live });
      restoreTree(sandbox.workspace, tree);
      editor.model.reset();
      await showEmptyThread(editor);
      await editor.setSideBarWidth(start.sideBarWidth);
      return editor.chat();
    },
    /** For a file that leaves what no reset takes back. */
    discard() {
      openWindows.delete(key);
      return editor.close();
    },
  });
}

async function openWindow(options) {
  const keys = [...choreKeys, { key: "f9", command: "codexThreads.showStatus" }];
  const editor = await openEditor({
    ...options,
    slowLink: true,
    prepare: ({ sandbox }) =>
      writeFiles(sandbox.root, { "editor/data/User/keybindings.json": JSON.stringify(keys) }),
  });
  onExit(editor.sandbox.remove, { alwaysLast: true });
  await composer(await editor.openChat()).waitFor();

  const { loaded, live } = editor.profile.settingsFiles;
  const settings = { loaded: readFileSync(loaded, "utf8"), live: readFileSync(live, "utf8") };
  const sideBarWidth = (await editor.page.locator(".part.sidebar").boundingBox()).width;
  return { editor, start: { settings, sideBarWidth } };
}

function empty(folder) {
  for (const name of readdirSync(folder)) rmSync(path.join(folder, name), { recursive: true, force: true });
}
