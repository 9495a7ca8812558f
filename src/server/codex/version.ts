import isOlder from "semver/functions/lt";
import { CannotStart } from "../errors";

/** The version that the tests run against and "Install Codex" fetches. It is also the oldest that works. */
export const CODEX_VERSION = "0.177.3";

const SOURCE_BUILD = "0.0.0";

/** The version in the output of `codex --version`, or in the user agent of an app-server. */
export function versionIn(text: string): string | undefined {
  return /^(?:codex-cli |[^/\n]+\/)(\d+\.\d+\.\d+(?:-[\da-z.-]+)?)/im.exec(text)?.[1];
}

export function isSupported(version: string): boolean {
  return version === SOURCE_BUILD || !isOlder(version, CODEX_VERSION, { loose: true });
}

export function tooOld(version: string, subject: string, advice: string): CannotStart {
  const reason = `${subject} is version ${version}, but ${CODEX_VERSION} or newer is needed. ${advice}`;
  return new CannotStart({ state: "tooOld", version, reason });
}
