import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat } from "node:fs/promises";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { extract } from "tar/extract";
import { errorCode, errorMessage } from "../base/errors";
import { whenFree } from "../base/whenFree";
import { executableIn, PLATFORM } from "./codex/npmPackage";
import { findTarball, get, registryUrl, type Tarball } from "./codex/registry";
import { CODEX_VERSION } from "./codex/version";

interface InstallOptions {
  installDir: string;
  /** Called with a fraction from 0 to 1, at most once for each percent. */
  onProgress?: (fraction: number) => void;
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
}

/** The part of the progress that goes to the download. Unpacking gets the rest. */
const DOWNLOAD_SHARE = 0.9;
/** The download's assumed size if the registry does not state it. */
const USUAL_BYTES = 160_000_000;
/** Kept small, because decompressing each chunk blocks the extension host. */
const UNPACK_STEP_BYTES = 512 * 1024;
const VIRUS_SCAN_MS = 60_000;
const LEFTOVER_AGE_MS = 24 * 60 * 60_000;

/**
 * Installs the tested version of Codex into `installDir` atomically, and returns its executable. Rejects with
 * a message for the user, or with the signal's reason.
 */
export async function installCodex(options: InstallOptions): Promise<string> {
  const { installDir, onProgress, signal, env = process.env } = options;
  const target = path.join(installDir, CODEX_VERSION);
  let staging: string | undefined;
  try {
    const tarball = await findTarball(await registryUrl(env), `${CODEX_VERSION}-${PLATFORM}`, signal);
    await mkdir(installDir, { recursive: true });
    staging = await mkdtemp(path.join(installDir, "partial-"));
    const archive = path.join(staging, "codex.tgz");
    await download(tarball, archive, options);

    await extract({
      file: archive,
      cwd: staging,
      strict: true,
      preserveOwner: false,
      maxReadSize: UNPACK_STEP_BYTES,
    });
    signal?.throwIfAborted();
    const unpacked = path.join(staging, "package");
    const executable = await executableIn(unpacked);
    if (!executable) throw new Error("The package holds no executable.");
    await moveIntoPlace(unpacked, target, path.join(staging, "replaced"));
    await removeLeftovers(installDir);
    onProgress?.(1);
    return path.join(target, path.relative(unpacked, executable));
  } catch (error) {
    signal?.throwIfAborted();
    const advice = "Try again, or install it yourself with: npm install -g @openai/codex";
    throw new Error(`Codex could not be installed. ${errorMessage(error)}\n${advice}`, { cause: error });
  } finally {
    if (staging) await remove(staging);
  }
}

/** Nothing is unpacked before the whole file has matched its checksum. */
async function download(
  tarball: Tarball,
  file: string,
  { onProgress, signal }: InstallOptions,
): Promise<void> {
  const response = await get(tarball.url, signal);
  const total = Number(response.headers.get("content-length")) || USUAL_BYTES;
  const hash = createHash("sha512");
  let received = 0;
  let percent = -1;

  async function* measured(chunks: AsyncIterable<Uint8Array> | Uint8Array[]) {
    try {
      for await (const chunk of chunks) {
        hash.update(chunk);
        received += chunk.length;
        const reached = Math.floor(100 * DOWNLOAD_SHARE * Math.min(received / total, 1));
        if (reached > percent) onProgress?.((percent = reached) / 100);
        yield chunk;
      }
    } catch (error) {
      throw new Error(`The download broke off (${errorCode(error) ?? errorMessage(error)}).`, {
        cause: error,
      });
    }
  }
  await pipeline(measured(response.body ?? []), createWriteStream(file));
  if (hash.digest("base64") !== tarball.sha512) throw new Error("The download does not match its checksum.");
}

/** Replaces any existing copy, which is either damaged or was just installed by another VS Code window. */
async function moveIntoPlace(unpacked: string, target: string, aside: string): Promise<void> {
  await rename(target, aside).catch(() => undefined);
  try {
    await whenFree(() => rename(unpacked, target), VIRUS_SCAN_MS);
  } catch (error) {
    if (!(await executableIn(target))) throw error;
  }
}

/** Removes other versions and abandoned downloads, except recent ones that another VS Code window may use. */
async function removeLeftovers(installDir: string): Promise<void> {
  for (const name of await readdir(installDir)) {
    if (name === CODEX_VERSION || !/^(partial-|\d+\.\d+\.\d+)/.test(name)) continue;
    const leftover = path.join(installDir, name);
    const stats = await stat(leftover).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > LEFTOVER_AGE_MS) await remove(leftover);
  }
}

function remove(dir: string): Promise<void> {
  return rm(dir, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
}
