const POSIX_SHELL = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (.+)$/s;
/** Codex quotes as a POSIX shell would on Windows too, and so doubles each backslash. */
const POWERSHELL =
  /^"C:\\\\(?:Windows\\\\System32\\\\WindowsPowerShell\\\\v1\.0\\\\powershell|Program Files\\\\PowerShell\\\\7\\\\pwsh)\.exe" (?:-NoProfile )?-Command (.+)$/is;

/**
 * The script inside Codex's `bash -lc '…'` wrapper. Only a system shell with one fully quoted argument is
 * unwrapped. Any other command is returned whole, so that no part of it is hidden from the user.
 */
export function unwrapCommand(command: string): string {
  const word = (POSIX_SHELL.exec(command) ?? POWERSHELL.exec(command))?.[1];
  if (word === undefined) return command;

  let script = "";
  let end = 0;
  for (const [part, single, double] of word.matchAll(/'([^']*)'|"((?:[^"\\$`]|\\[^\n])*)"|[\w./=-]+/gy)) {
    script += single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? part;
    end += part.length;
  }
  return end === word.length ? script : command;
}
