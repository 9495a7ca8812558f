import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { defaultUrl as publicRegistry } from "registry-url";
import { beforeEach, expect, test } from "vitest";
import { PLATFORM } from "../../../src/server/codex/npmPackage";
import { findTarball, registryUrl } from "../../../src/server/codex/registry";
import { CODEX_VERSION } from "../../../src/server/codex/version";
import { installCodex } from "../../../src/server/install";
import { fakeCodex } from "../../support/fakeCodex";
import { packCodex, startRegistry } from "../../support/registry.mjs";
import { scratchDir, writeFiles } from "../../support/sandbox.mjs";

let root, installDir, source, tarball, registry;
beforeEach(async () => {
  root = scratchDir();
  installDir = path.join(root, "storage");
  const name = process.platform === "win32" ? "codex.exe" : "codex";
  source = fakeCodex(path.join(root, "source/vendor/target/bin", name), { body: `#${"x".repeat(500_000)}` });
  tarball = await packCodex(path.join(root, "source"));
  registry = await startRegistry(tarball);
  return () => {
    registry.close();
    rmSync(root, { recursive: true });
  };
});

const home = () => ({ HOME: root, USERPROFILE: root });
const install = (options) =>
  installCodex({ installDir, env: { ...home(), npm_config_registry: registry.url }, ...options });
const stored = () => (existsSync(installDir) ? readdirSync(installDir).sort() : []);
const sendHalf = (response, then) =>
  response.writeHead(200, { "content-length": tarball.length }).write(tarball.subarray(0, 250_000), then);

test("installs the executable, with rising progress", async () => {
  const progress = [];

  const executable = await install({ onProgress: (fraction) => progress.push(fraction) });

  expect(readFileSync(executable, "utf8")).toBe(readFileSync(source, "utf8"));
  expect(statSync(executable).mode & 0o100).toBe(statSync(source).mode & 0o100);
  expect(stored()).toEqual([CODEX_VERSION]);
  expect(progress.length).toBeGreaterThan(2);
  expect(progress).toEqual([...new Set(progress)].sort());
  expect(progress.at(-1)).toBe(1);
});

test("two windows can install at once, over a damaged copy, and old leftovers go", async () => {
  writeFiles(installDir, {
    [`${CODEX_VERSION}/damaged`]: "",
    "0.1.0/a": "",
    "partial-old/a": "",
    "partial-new/a": "",
  });
  for (const name of ["0.1.0", "partial-old"]) utimesSync(path.join(installDir, name), 0, 0);

  const [executable] = await Promise.all([install(), install()]);

  expect(existsSync(executable)).toBe(true);
  expect(stored()).toEqual([CODEX_VERSION, "partial-new"]);
});

test.for([
  [
    "does not match its checksum",
    () => (registry.sendTarball = (response) => response.end(tarball.subarray(1))),
  ],
  ["gives no checksum", () => delete registry.dist.integrity],
  ["does not have @openai/codex", () => (registry.dist = undefined)],
  ["broke off", () => (registry.sendTarball = (response) => sendHalf(response, () => response.destroy()))],
  ["asks for a login", () => (registry.sendTarball = (response) => response.writeHead(401).end())],
  ["status 503", () => (registry.sendTarball = (response) => response.writeHead(503).end())],
  ["cannot be reached", () => (registry.sendTarball = (response) => response.destroy())],
])("leaves nothing behind when the error is: %s", async ([problem, arrange]) => {
  arrange();

  await expect(install()).rejects.toThrow(problem);

  expect(stored()).toEqual([]);
});

test("can be cancelled half-way", async () => {
  const cancel = new AbortController();
  registry.sendTarball = sendHalf;

  await expect(install({ signal: cancel.signal, onProgress: () => cancel.abort() })).rejects.toMatchObject({
    name: "AbortError",
  });

  expect(stored()).toEqual([]);
});

test("the registry is the one that npm would use", async () => {
  const chosen = async (env) => (await registryUrl({ ...home(), ...env })).href;

  expect(await chosen()).toBe(publicRegistry);
  writeFiles(root, { ".npmrc": "; mine\nregistry = http://127.0.0.1/${TEAM}\n" });
  expect(await chosen({ TEAM: "a" })).toBe("http://127.0.0.1/a/");
  expect(await chosen({ NPM_CONFIG_REGISTRY: "http://127.0.0.1/b/" })).toBe("http://127.0.0.1/b/");
  writeFiles(root, { ".npmrc": "@openai:registry=http://127.0.0.1/c\n" });
  expect(await chosen({ npm_config_registry: "http://127.0.0.1/b/" })).toBe("http://127.0.0.1/c/");
});

test("a mirror that names the public address is still the one to be asked", async () => {
  const own = registry.dist.tarball;
  registry.dist.tarball = own.replace(`${registry.url}/`, publicRegistry);

  const { url } = await findTarball(new URL(`${registry.url}/`), `${CODEX_VERSION}-${PLATFORM}`);

  expect(url.href).toBe(own);
});
