import { readFile } from "node:fs/promises";
import path from "node:path";
import { parse as parseIni } from "ini";
import { defaultUrl as publicRegistry } from "registry-url";
import * as z from "zod";
import { errorCode, errorMessage } from "../../base/errors";
import { homeOf } from "./locate";
import { CODEX_PACKAGE } from "./npmPackage";

export interface Tarball {
  url: URL;
  /** In base64. */
  sha512: string;
}

const versionList = z.object({ versions: z.record(z.string(), z.unknown()) });
const release = z.object({ dist: z.object({ tarball: z.url(), integrity: z.string().default("") }) });

/** The registry that npm would use outside a project. A workspace's `.npmrc` is ignored. */
export async function registryUrl(env: NodeJS.ProcessEnv): Promise<URL> {
  const fromEnv = (key: string) => env[`npm_config_${key}`] ?? env[`NPM_CONFIG_${key.toUpperCase()}`];
  const npmrc = fromEnv("userconfig") ?? path.join(homeOf(env), ".npmrc");
  const config: Record<string, unknown> = parseIni(await readFile(npmrc, "utf8").catch(() => ""));
  const chosen = [config["@openai:registry"], fromEnv("registry"), config.registry].find(
    (value): value is string => typeof value === "string" && value !== "",
  );
  const url = (chosen ?? publicRegistry).replace(/\$\{(\w+)\}/g, (_, name: string) => env[name] ?? "");
  if (!URL.canParse(url)) throw new Error("The registry in your npm settings is not a URL.");
  return new URL(url.endsWith("/") ? url : `${url}/`);
}

export async function findTarball(registry: URL, version: string, signal?: AbortSignal): Promise<Tarball> {
  // The short form of the version list, which is all that some mirrors serve.
  const accept = "application/vnd.npm.install-v1+json, application/json; q=0.8";
  const response = await get(new URL(CODEX_PACKAGE.replace("/", "%2f"), registry), signal, { accept });
  const list = versionList.safeParse(await response.json().catch(() => undefined));
  if (!list.success) throw new Error(`${registry.host} did not answer as an npm registry does.`);
  const found = release.safeParse(list.data.versions[version]);
  if (!found.success) throw new Error(`${registry.host} does not have ${CODEX_PACKAGE}@${version}.`);

  const { tarball, integrity } = found.data.dist;
  const sha512 = /\bsha512-([\w+/=]+)/.exec(integrity)?.[1];
  if (!sha512) throw new Error(`${registry.host} gives no checksum for the package.`);
  // Mirrors often return the public registry's URL, which their users may be unable to reach.
  const url = tarball.startsWith(publicRegistry) ? tarball.slice(publicRegistry.length) : tarball;
  return { url: new URL(url, registry), sha512 };
}

/** The editor routes `fetch` through the user's proxy. Errors name the host only: a URL may hold a secret. */
export async function get(
  url: URL,
  signal?: AbortSignal,
  headers?: Record<string, string>,
): Promise<Response> {
  const response =
    url.username || url.password
      ? undefined
      : await fetch(url, { signal, headers }).catch((error: unknown) => {
          const cause = error instanceof Error ? (error.cause ?? error) : error;
          throw new Error(`${url.host} cannot be reached (${errorCode(cause) ?? errorMessage(cause)}).`);
        });
  if (response?.ok) return response;
  await response?.body?.cancel();
  const needsLogin = !response || response.status === 401 || response.status === 403;
  throw new Error(
    needsLogin
      ? `${url.host} asks for a login, and your npm credentials are not used here.`
      : `${url.host} answered with status ${response.status}.`,
  );
}
