import path from "node:path";

/** What one of the editor's tasks runs: a `line` for the shell, then `words` that each stay one argument. */
export interface TaskCall {
  line?: string;
  words: string[];
  cwd?: string;
  env?: Record<string, string>;
}

const FOLDER = /\$\{workspace(?:Folder|Root)\}/g;
/** The editor's other variables, which only it can fill in. A shell's own are in capitals. */
const EDITOR_VARIABLE = /\$\{[a-z][^}]*\}/;

/** Codex runs commands in PowerShell on Windows. */
const shells = {
  posix: {
    quoted: (word: string) => `'${word.replaceAll("'", "'\\''")}'`,
    call: "",
    set: (name: string, value: string) => `export ${name}=${value} &&`,
    enter: (dir: string) => `cd ${dir} &&`,
  },
  powershell: {
    quoted: (word: string) => `'${word.replaceAll("'", "''")}'`,
    call: "& ",
    set: (name: string, value: string) => `$env:${name}=${value};`,
    enter: (dir: string) => `cd ${dir} -ErrorAction Stop;`,
  },
};

/** The task as a command line, with paths that lead into whichever checkout it runs in. Undefined if it has none. */
export function commandOfTask(
  { line, words, cwd = ".", env = {} }: TaskCall,
  folder: string,
): string | undefined {
  const shell = process.platform === "win32" ? shells.powershell : shells.posix;
  const dir = path.relative(
    folder,
    path.resolve(
      folder,
      cwd.replace(FOLDER, () => folder),
    ),
  );
  const back = path.relative(path.join(folder, dir), folder) || ".";
  const local = (text: string) => text.replace(FOLDER, () => back);
  const asWord = (text: string) => (/^[\w@%+=:,./-]+$/.test(text) ? text : shell.quoted(text));
  const command = [
    ...(dir ? [shell.enter(asWord(dir))] : []),
    ...Object.entries(env).map(([name, value]) => shell.set(asWord(name), shell.quoted(local(value)))),
    (line === undefined ? shell.call : `${local(line)} `) + words.map(local).map(asWord).join(" "),
  ].join(" ");
  return EDITOR_VARIABLE.test(command) || /[\n\r]/.test(command) ? undefined : command.trim() || undefined;
}
