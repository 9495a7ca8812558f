import { execFile } from "node:child_process";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { errorCode } from "../../base/errors";
import { expandHome, isInside, realPath } from "../../base/paths";
import { CannotStart } from "../errors";
import type { ServerOptions } from "../types";
import { behindShim, executableIn, isFile } from "./npmPackage";
import { CODEX_VERSION, isSupported, tooOld, versionIn } from "./version";

type Surroundings = Pick<ServerOptions, "folder" | "installDir" | "env">;

const VERSION_TIMEOUT_MS = 20_000;

/** The first usable executable: the one that `codexPath` names, else one on PATH, else our installed copy. */
export async function locateCodex(codexPath: string, surroundings: Surroundings): Promise<string> {
  const setting = codexPath.trim();
  const advice = setting ? "Correct or clear codexThreads.codexPath." : "Install Codex to continue.";
  let problem: CannotStart | undefined;

  for await (const candidate of candidates(setting, surroundings)) {
    const executable = await behindShim(candidate);
    const answer = await askVersion(executable, surroundings.env);
    if ("failure" in answer) problem ??= missing(`${candidate} ${answer.failure}. ${advice}`);
    else if (!isSupported(answer.version)) problem ??= tooOld(answer.version, candidate, advice);
    else return executable;
  }
  if (problem) throw problem;
  if (!setting) throw missing(`Codex was not found on PATH. ${advice}`);
  throw missing(`"${setting}" is neither the full path of a file nor a program on PATH. ${advice}`);
}

const missing = (reason: string) => new CannotStart({ state: "missing", reason });

async function* candidates(setting: string, surroundings: Surroundings): AsyncGenerator<string> {
  if (!setting) {
    yield* onPath("codex", surroundings);
    const installed = await executableIn(path.join(surroundings.installDir, CODEX_VERSION));
    if (installed) yield installed;
  } else if (path.basename(setting) === setting) {
    yield* onPath(setting, surroundings);
  } else {
    const file = expandHome(setting, homeOf(surroundings.env));
    if (path.isAbsolute(file)) yield* programsAt(file);
  }
}

/** Searches PATH, skipping relative entries and those inside the folder, which a repository could control. */
async function* onPath(name: string, { folder, env }: Surroundings): AsyncGenerator<string> {
  const workspace = realPath(folder);
  // If the open folder contains the home folder, the programs in it are the user's and not a repository's.
  const holdsHome = isInside(workspace, realPath(homeOf(env)));
  const inWorkspace = (file: string) => !holdsHome && isInside(workspace, realPath(file));

  const searchPath = env.PATH ?? env.Path ?? "";
  for (const dir of new Set(searchPath.replaceAll('"', "").split(path.delimiter))) {
    if (!path.isAbsolute(dir)) continue;
    for await (const file of programsAt(path.join(dir, name))) {
      if (!inWorkspace(dir) && !inWorkspace(file)) yield file;
    }
  }
}

async function* programsAt(file: string): AsyncGenerator<string> {
  for (const ending of process.platform === "win32" ? [".exe", ".cmd", ""] : [""]) {
    if (await isFile(file + ending)) yield file + ending;
  }
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) ?? homedir();
}

async function askVersion(
  executable: string,
  env: NodeJS.ProcessEnv,
): Promise<{ version: string } | { failure: string }> {
  try {
    const { stdout } = await promisify(execFile)(executable, ["--version"], {
      cwd: path.dirname(executable),
      env,
      timeout: VERSION_TIMEOUT_MS,
      killSignal: "SIGKILL",
      windowsHide: true,
    });
    const version = versionIn(stdout);
    return version ? { version } : { failure: "is not Codex" };
  } catch (error) {
    return { failure: `does not run (${errorCode(error) ?? "--version failed"})` };
  }
}
