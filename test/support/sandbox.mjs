import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import path from "node:path";

/** Outside the system's temp folder, which Codex's sandbox may write, and outside this Git tree. */
export const cacheDir = process.env.CODEX_THREADS_CACHE ?? path.join(homedir(), ".cache", "codex-threads");

/** The executable of the pinned `@openai/codex`. */
export function pinnedCodex() {
  const manifest = `@openai/codex-${process.platform}-${process.arch}/package.json`;
  const vendor = path.join(path.dirname(createRequire(import.meta.url).resolve(manifest)), "vendor");
  const name = process.platform === "win32" ? "codex.exe" : "codex";
  return readdirSync(vendor)
    .map((target) => path.join(vendor, target, "bin", name))
    .find(existsSync);
}

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), content);
  }
}

/** Whether `managedCodex` works here. It takes Linux with user namespaces. */
export const canManageCodex = () =>
  spawnSync("unshare", ["-Urm", "mount", "-t", "overlay", "overlay", "-o", "lowerdir=/usr:/etc", "/etc"])
    .status === 0;

/** A Codex that finds an organisation's `requirements.toml` in /etc, through a mount that only it can see. */
export function managedCodex({ root }, requirements) {
  const mount = `mount -t overlay overlay -o lowerdir="${root}/etc":/etc /etc`;
  writeFiles(root, {
    "etc/codex/requirements.toml": requirements,
    "managed-codex": `#!/bin/sh\nexec unshare -Urm sh -c '${mount} && exec "$0" "$@"' "${pinnedCodex()}" "$@"\n`,
  });
  chmodSync(path.join(root, "managed-codex"), 0o755);
  return path.join(root, "managed-codex");
}

export function scratchDir() {
  mkdirSync(path.join(cacheDir, "scratch"), { recursive: true });
  return realpathSync(mkdtempSync(path.join(cacheDir, "scratch", "run-")));
}

/**
 * `config` goes at the top of `config.toml` and `tables` at its end.
 * With `needsSignIn`, Codex takes the scripted model for OpenAI's own.
 */
const codexConfig = (model, { config = "", tables = "", needsSignIn = false }) => `${config}
${needsSignIn ? `openai_base_url = "${model.url}/v1"` : 'model_provider = "scripted"'}
chatgpt_base_url = "${model.url}/backend"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
[analytics]
enabled = false
[features]
plugins = false
remote_plugin = false
apps = false
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${tables}
`;

/** A workspace, and a home whose Codex can reach only the scripted model. It also takes `codexConfig`'s options. */
export function createSandbox(model, { files = {}, ...config } = {}) {
  const root = scratchDir();
  const [home, workspace, storage] = ["home", "workspace", "storage"].map((name) => path.join(root, name));
  const codexHome = path.join(home, ".codex");
  mkdirSync(workspace);
  writeFiles(workspace, files);
  const configure = (options) => writeFiles(codexHome, { "config.toml": codexConfig(model, options) });
  configure(config);
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(PATH|PATHEXT|LANG|SYSTEMROOT|COMSPEC|TEMP|TMP)$/i.test(name),
  );
  return {
    root,
    home,
    codexHome,
    workspace,
    storage,
    env: {
      ...Object.fromEntries(inherited),
      HOME: home,
      USERPROFILE: home,
      CODEX_HOME: codexHome,
      // "Install Codex" must not leave the machine either.
      npm_config_registry: `${model.url}/no-registry/`,
    },
    configure,
    write: (more) => writeFiles(workspace, more),
    remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 10 }),
  };
}
