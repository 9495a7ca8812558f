import { open, readdir, realpath, stat } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";

export const CODEX_PACKAGE = "@openai/codex";
/** npm has a separate build of Codex for each platform and architecture. */
export const PLATFORM = `${process.platform}-${process.arch}`;

const EXECUTABLE = process.platform === "win32" ? "codex.exe" : "codex";
const LAUNCHER = /@openai[\\/]codex[\\/]bin[\\/]codex\.js$/;
/** How the shims of npm, pnpm and Yarn name their own folder. */
const SHIM_DIR = /^(?:\$basedir|%dp0%|%~dp0)[\\/]?/;
const SHIM_BYTES = 16_384;

export async function isFile(file: string): Promise<boolean> {
  return (await stat(file).catch(() => undefined))?.isFile() ?? false;
}

/** The executable in an unpacked platform package. */
export async function executableIn(packageDir: string): Promise<string | undefined> {
  const vendor = path.join(packageDir, "vendor");
  for (const target of await readdir(vendor).catch(() => [])) {
    // Older versions keep it in `codex`. Look there too, so that they are reported as too old and not
    // missing.
    for (const folder of ["bin", "codex"]) {
      const file = path.join(vendor, target, folder, EXECUTABLE);
      if (await isFile(file)) return file;
    }
  }
  return undefined;
}

/**
 * The native executable behind a package manager's link or shim, or else the file itself. We avoid running
 * the shim, because it needs Node on PATH, and on Windows a shell as well.
 */
export async function behindShim(file: string): Promise<string> {
  const real = await realpath(file);
  const launcher = LAUNCHER.test(real) ? real : await launcherNamedIn(real);
  if (!launcher) return file;
  const moduleDirs = createRequire(launcher).resolve.paths(CODEX_PACKAGE) ?? [];
  const packageDirs = moduleDirs.map((dir) => path.join(dir, `${CODEX_PACKAGE}-${PLATFORM}`));
  for (const packageDir of [path.resolve(launcher, "../.."), ...packageDirs]) {
    const executable = await executableIn(packageDir);
    if (executable) return executable;
  }
  return file;
}

async function launcherNamedIn(shim: string): Promise<string | undefined> {
  try {
    const handle = await open(shim);
    const { buffer } = await handle.read(Buffer.alloc(SHIM_BYTES)).finally(() => handle.close());
    const quoted = buffer.toString().split('"');
    const named = quoted.find((text) => LAUNCHER.test(text));
    if (!named) return undefined;
    return await realpath(
      path.resolve(path.dirname(shim), named.replace(SHIM_DIR, "").replaceAll("\\", "/")),
    );
  } catch {
    return undefined;
  }
}
