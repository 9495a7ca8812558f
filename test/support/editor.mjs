import { mkdirSync } from "node:fs";
import path from "node:path";
import { packageFile } from "../../scripts/lib/project.mjs";
import { openBrowser } from "./browser.mjs";
import { startCodeServer } from "./codeServer.mjs";
import { startLink } from "./link.mjs";
import { createProfile } from "./profile.mjs";
import { fetchCodeServer } from "./programs.mjs";
import { createSandbox, pinnedCodex, writeFiles } from "./sandbox.mjs";
import { startScriptedModel } from "./scriptedModel.mjs";
import { Workbench } from "./workbench.mjs";

/** Settings that keep a test's window still, and its Codex the pinned one. */
export const testSettings = () => ({
  "codexThreads.codexPath": pinnedCodex(),
  "codexThreads.autoTitle": false,
  "security.workspace.trust.enabled": false,
  "workbench.colorTheme": "Dark Modern",
  "workbench.reduceMotion": "on",
  "window.menuStyle": "custom",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "files.autoSave": "off",
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "workbench.commandPalette.experimental.enableNaturalLanguageSearch": false,
  "typescript.tsserver.useSyntaxServer": "always",
  "terminal.integrated.gpuAcceleration": "off",
  // Otherwise the extension host scans for ports every two seconds.
  "remote.autoForwardPorts": false,
  "remote.autoForwardPortsSource": "output",
  "git.openRepositoryInParentFolders": "never",
  "typescript.disableAutomaticTypeAcquisition": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
});

const restrictedMode = {
  "security.workspace.trust.enabled": true,
  "security.workspace.trust.startupPrompt": "never",
};

/**
 * The packaged extension in a fresh profile, with a scripted model and a sandbox (which takes the
 * options not named here). `folders` names subfolders of the workspace for a multi-root window, and
 * `[]` opens none. `prepare` runs before the editor starts. The benchmark turns `still` off.
 * With `slowLink`, the browser goes through a proxy, which is the result's `link`.
 */
export async function openEditor({
  folders,
  trusted = true,
  settings,
  env,
  password,
  still,
  slowLink,
  timeZone,
  prepare,
  ...sandboxOptions
} = {}) {
  const cleanUps = [];
  const close = async () => {
    while (cleanUps.length > 0) await cleanUps.pop()();
  };
  try {
    const model = await startScriptedModel();
    const sandbox = createSandbox(model, sandboxOptions);
    cleanUps.push(sandbox.remove, model.close);
    await prepare?.({ model, sandbox });

    const browser = await openBrowser({ still, timeZone });
    const profile = createProfile(path.join(sandbox.root, "editor"), {
      ...testSettings(),
      ...(!trusted && restrictedMode),
      ...settings,
    });
    cleanUps.push(browser.close);
    const server = await startCodeServer(fetchCodeServer(), {
      profile,
      env: { ...sandbox.env, ...env },
      password,
      extension: packageFile,
      args: trusted ? ["--disable-workspace-trust"] : [],
    });
    cleanUps.push(server.stop);

    if (password) await browser.page.request.post(`${server.url}/login`, { form: { password } });

    const link = slowLink ? await startLink(server.url) : undefined;
    if (link) cleanUps.push(link.close);

    const workbench = new Workbench(browser.page, profile);
    await workbench.load(`${(link ?? server).url}/?${new URLSearchParams(windowQuery(sandbox, folders))}`);
    return Object.assign(workbench, { model, sandbox, server, link, close });
  } catch (error) {
    await close();
    throw error;
  }
}

function windowQuery({ root, workspace }, folders) {
  if (!folders) return { folder: workspace };
  if (folders.length === 0) return { ew: "true" };
  const roots = folders.map((name) => ({ path: path.join(workspace, name) }));
  for (const folder of roots) mkdirSync(folder.path, { recursive: true });
  writeFiles(root, { "test.code-workspace": JSON.stringify({ folders: roots }) });
  return { workspace: path.join(root, "test.code-workspace") };
}
