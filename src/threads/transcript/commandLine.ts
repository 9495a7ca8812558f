/**
 * The script inside Codex's `bash -lc '…'` wrapper. Anything less plain than one of the system's shells
 * with one fully quoted word is shown whole, so that the wrapper can hide nothing.
 */
export function unwrapCommand(command: string): string {
  const word = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (.+)$/s.exec(command)?.[1];
  if (word === undefined) return command;

  let script = "";
  let end = 0;
  for (const [part, single, double] of word.matchAll(/'([^']*)'|"((?:[^"\\$`]|\\[^\n])*)"|[\w./=-]+/gy)) {
    script += single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? part;
    end += part.length;
  }
  return end === word.length ? script : command;
}
