import path from "node:path";
import { runTests } from "@vscode/test-electron";
import { build } from "esbuild";
import { projectRoot, readJson } from "../../scripts/lib/project.mjs";
import { openBrowser } from "./browser.mjs";
import { startCodeServer } from "./codeServer.mjs";
import { testSettings } from "./editor.mjs";
import { createProfile } from "./profile.mjs";
import { fetchCodeServer, fetchDesktopCode } from "./programs.mjs";
import { createSandbox } from "./sandbox.mjs";
import { startScriptedModel } from "./scriptedModel.mjs";

const TIMEOUT_MS = 150_000;

/**
 * Runs a module that exports `run()` inside a real extension host, and returns the JSON that it writes
 * to the file named by `CODEX_THREADS_RESULTS`.
 */
export async function runInExtensionHost(entryPoint) {
  const model = await startScriptedModel();
  const sandbox = createSandbox(model);
  try {
    const [suite, results] = ["suite.cjs", "results.json"].map((name) => path.join(sandbox.root, name));
    await build({
      entryPoints: [entryPoint],
      outfile: suite,
      bundle: true,
      platform: "node",
      external: ["vscode"],
    });
    const launch = {
      suite,
      workspace: sandbox.workspace,
      profile: createProfile(path.join(sandbox.root, "editor"), testSettings()),
      env: { ...sandbox.env, CODEX_THREADS_RESULTS: results },
    };
    const desktop = await fetchDesktopCode();
    await (desktop ? runOnDesktop(desktop, launch) : runInCodeServer(launch));
    return readJson(results);
  } finally {
    model.close();
    sandbox.remove();
  }
}

function runOnDesktop(executable, { suite, workspace, profile, env }) {
  return runTests({
    vscodeExecutablePath: executable,
    extensionDevelopmentPath: projectRoot,
    extensionTestsPath: suite,
    extensionTestsEnv: env,
    launchArgs: [workspace, ...profile.args],
  });
}

async function runInCodeServer({ suite, workspace, profile, env }) {
  const server = await startCodeServer(fetchCodeServer(), {
    profile,
    env,
    args: ["--disable-workspace-trust"],
  });
  const { page, close } = await openBrowser();
  try {
    const remote = (file) => `vscode-remote://${new URL(server.url).host}${encodeURI(file)}`;
    const payload = JSON.stringify([
      ["extensionDevelopmentPath", remote(projectRoot)],
      ["extensionTestsPath", remote(suite)],
    ]);
    const log = [];
    await page.exposeFunction("codeAutomationLog", (_type, args) => void log.push(args.join(" ")));
    await page.addInitScript(() => (window.codeAutomationExit = (code) => (window.suiteExit = { code })));
    await page.goto(`${server.url}/?${new URLSearchParams({ folder: workspace, payload })}`);
    const exit = await page.waitForFunction(() => window.suiteExit, undefined, { timeout: TIMEOUT_MS });
    if ((await exit.jsonValue()).code !== 0) throw new Error(`The suite broke off:\n${log.join("\n")}`);
  } finally {
    await close();
    await server.stop();
  }
}
