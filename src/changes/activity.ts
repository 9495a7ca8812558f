import { ancestry } from "../base/paths";

export interface Period {
  from: number;
  to: number;
}

export interface Claim {
  turnId: string;
  /** `guess`: the change came shortly before a command showed itself, and may as well be the user's. */
  by: "patch" | "command" | "guess";
}

interface Window extends Period, Claim {
  /** The only files that it can write. */
  paths?: Set<string>;
}

export interface Writer {
  threadId: string;
  turnId: string;
  /** Set for a patch. */
  paths?: string[];
  /** Set for a command. */
  command?: string;
}

/**
 * Codex announces a command only once it has ended or has run for 150 ms, and not at all if the sandbox
 * stopped it within that time. So writes can come this long before the notification that gives them away.
 */
const LEAD_MS = 300;
/** On a loaded machine it can be longer. */
const LONGEST_LEAD_MS = 800;

const LONGEST_SAVE_MS = 10_000;
/** For this long after its turn, a command may still be finishing what it was started for. */
const AFTERMATH_MS = 30_000;
/** How long a command in the user's terminal may have run when the editor reports it. */
const TERMINAL_LAG_MS = 1000;

const lead = (turnId: string, by: Claim["by"], earliest: number, to: number): Window[] => [
  { turnId, by: "guess", from: Math.max(earliest, to - LONGEST_LEAD_MS), to },
  { turnId, by, from: Math.max(earliest, to - LEAD_MS), to },
];

/** File times have fractions of a millisecond, which the clock drops. */
const overlap = (a: Period, b: Period) => Math.floor(a.from) <= b.to && Math.floor(b.from) <= a.to;

/** When the commands and patches of one thread could write, and when the user did. */
export class Activity {
  /** By item id. A writer that waits for an approval has no open window. */
  readonly writers = new Map<string, Writer & { window?: Window }>();
  private windows: Window[] = [];
  private readonly userWindows = new Set<Period & { paths: Set<string> }>();
  /** Tools run after the model's output and one after another, so no unseen one began before this. */
  private quietUntil = 0;
  private readonly turnEnds = new Map<string, number>();
  private terminalWindows: Period[] = [];

  started(itemId: string, writer: Writer, at: number): void {
    if (writer.command !== undefined) this.windows.push(...lead(writer.turnId, "command", 0, at));
    this.writers.set(itemId, writer);
    this.resume(itemId, at);
  }

  pause(itemId: string): void {
    const writer = this.writers.get(itemId);
    if (writer?.window) writer.window.to = Date.now();
    delete writer?.window;
  }

  resume(itemId: string, from: number): void {
    const writer = this.writers.get(itemId);
    if (!writer || writer.window) return;
    const { turnId, paths } = writer;
    writer.window = paths
      ? { turnId, by: "patch", from, to: Infinity, paths: new Set(paths.flatMap(ancestry)) }
      : { turnId, by: "command", from, to: Infinity };
    this.windows.push(writer.window);
  }

  ended(itemId: string): void {
    this.pause(itemId);
    this.writers.delete(itemId);
  }

  /** Nothing that we have not heard of has run so far. */
  quiet(): void {
    this.quietUntil = Date.now();
  }

  /** A command may have just run without our hearing of it. */
  unseenCommand(turnId: string, by: "command" | "guess"): void {
    // First in the list, so that a command that is known to run has the better claim.
    this.windows.unshift(...lead(turnId, by, this.quietUntil, Date.now()));
  }

  /** Changes to these paths are the user's until the result is called, which for a failed save is never. */
  holdForUser(paths: string[], from: number): () => void {
    const window = { paths: new Set(paths), from, to: Date.now() + LONGEST_SAVE_MS };
    this.userWindows.add(window);
    return () => this.userWindows.delete(window);
  }

  isUsers(file: string, period: Period): boolean {
    return [...this.userWindows].some(
      (window) => overlap(window, period) && ancestry(file).some((each) => window.paths.has(each)),
    );
  }

  turnEnded(turnId: string): void {
    this.turnEnds.set(turnId, Date.now());
  }

  /** A command runs in the user's own terminal until the result is called. */
  userRuns(): () => void {
    const window = { from: Date.now() - TERMINAL_LAG_MS, to: Infinity };
    this.terminalWindows.push(window);
    return () => (window.to = Date.now());
  }

  /** Why a change that a command could have made may be the user's after all. */
  doubtAbout({ by, turnId }: Claim, period: Period): "guess" | "terminal" | "late" | undefined {
    if (by === "guess") return "guess";
    if (this.terminalWindows.some((window) => overlap(window, period))) return "terminal";
    return period.to > (this.turnEnds.get(turnId) ?? Infinity) + AFTERMATH_MS ? "late" : undefined;
  }

  /** The surest account of a change. Among equals, the latest turn has it. */
  claim(file: string, period: Period): Claim | undefined {
    const open = this.windows.filter(
      (window) => overlap(window, period) && (window.paths?.has(file) ?? true),
    );
    const latest = (by: Claim["by"]) => open.findLast((window) => window.by === by);
    return latest("patch") ?? latest("command") ?? latest("guess");
  }

  /** Drops what can no longer account for a change. */
  forget(before: number): void {
    this.windows = this.windows.filter(({ to }) => to >= before);
    this.terminalWindows = this.terminalWindows.filter(({ to }) => to >= before);
  }
}
