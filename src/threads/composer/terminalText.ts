import { stripVTControlCharacters } from "node:util";
import { screenLines } from "../../messages/screenLines";

const MAX_SENT_CHARS = 20_000;
const MAX_COMMAND_CHARS = 2000;
/** Codes and redrawn lines can be most of what a program writes. */
const MAX_KEPT_CHARS = 10 * MAX_SENT_CHARS;
/** How a shell says that a command's output begins. */
const START_MARKS = ["\x1b]633;C", "\x1b]133;C"];

/** Without its first line, which is only a part of one, unless that is all there is. */
const endOf = (text: string, length: number) => text.slice(-length).replace(/^[^\n]*\n(?=[^]*\S)/, "");

/** A program that counts in place goes back over several characters at once. */
function afterBackspaces(line: string): string {
  const shown: string[] = [];
  for (const character of line) {
    if (character === "\b") shown.pop();
    else shown.push(character);
  }
  return shown.join("");
}

function plain(written: string): string {
  return screenLines(written)
    .map((line) =>
      afterBackspaces(stripVTControlCharacters(line))
        .replace(/(?!\t)\p{Cc}/gu, "")
        .trimEnd(),
    )
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();
}

/** The end of a text from a terminal, which is where a failure is reported. */
export function bounded(text: string, isCut = false): string {
  const tooLong = text.length > MAX_SENT_CHARS;
  const end = tooLong ? endOf(text, MAX_SENT_CHARS) : text;
  return tooLong || isCut ? `(Earlier lines are left out.)\n${end}` : end;
}

/** A command, and the end of what it has written. */
export class CommandRecord {
  /** The shell may report no exit code, as for a command that was cancelled. */
  ended: { exitCode: number | undefined } | undefined;
  /** The editor drops what a command writes in its first instant, and so all the output of a very quick one. */
  missedStart = true;
  private written = "";
  private isCut = false;

  constructor(
    public commandLine: string,
    private readonly cwd: string | undefined,
  ) {}

  append(data: string): void {
    if (START_MARKS.some((mark) => data.includes(mark))) this.missedStart = false;
    this.written += data;
    if (this.written.length <= 2 * MAX_KEPT_CHARS) return;
    [this.written, this.isCut] = [endOf(this.written, MAX_KEPT_CHARS), true];
  }

  replace(output: string): void {
    [this.written, this.isCut, this.missedStart] = ["", false, false];
    this.append(output);
  }

  get text(): string {
    const outcome = this.ended ? `Exit code: ${this.ended.exitCode ?? "not reported"}` : "Still running.";
    const output = plain(this.written);
    return [
      `$ ${plain(this.commandLine).slice(0, MAX_COMMAND_CHARS)}`,
      output ? bounded(output, this.isCut || this.missedStart) : "(No output was recorded.)",
      "",
      outcome,
      ...(this.cwd ? [`Directory: ${this.cwd}`] : []),
    ].join("\n");
  }
}
