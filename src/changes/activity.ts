import { ancestry } from "../base/paths";

export interface Period {
  from: number;
  to: number;
}

export interface Claim {
  turnId: string;
  /** `guess` means that the change came shortly before Codex announced a command, so it may be the user's. */
  by: "patch" | "command" | "guess";
}

/** A period in which a patch or a command of some turn could write. */
interface WritePeriod extends Period, Claim {
  /** Set for a patch, which can write only these files and the folders above them. */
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
 * stopped it within that time. So a command's writes can come this long before we hear of it.
 */
const LEAD_MS = 300;
/** On a busy machine the announcement can be this late. A change in the extra time is only a `guess`. */
const LONGEST_LEAD_MS = 800;

const LONGEST_SAVE_MS = 10_000;
/** A command's writes count as its turn's for this long after the turn ends. Later ones are in doubt. */
const AFTERMATH_MS = 30_000;
/** How long a command in the user's terminal may have run when the editor reports it. */
const TERMINAL_LAG_MS = 1000;

const lead = (turnId: string, by: Claim["by"], earliest: number, to: number): WritePeriod[] => [
  { turnId, by: "guess", from: Math.max(earliest, to - LONGEST_LEAD_MS), to },
  { turnId, by, from: Math.max(earliest, to - LEAD_MS), to },
];

/**
 * File times have fractions of a millisecond and `Date.now()` has none, so the start times are rounded down.
 */
const overlap = (a: Period, b: Period) => Math.floor(a.from) <= b.to && Math.floor(b.from) <= a.to;

/** When the commands and patches of one thread could write, and when the user did. */
export class Activity {
  /** The running patches and tool calls, by item id. One that waits for an approval has no `period`. */
  readonly writers = new Map<string, Writer & { period?: WritePeriod }>();
  private periods: WritePeriod[] = [];
  private readonly userPeriods = new Set<Period & { paths: Set<string> }>();
  /** Tools run one by one after the model's output, so no unannounced command began before this time. */
  private quietUntil = 0;
  private readonly turnEnds = new Map<string, number>();
  private terminalPeriods: Period[] = [];

  started(itemId: string, writer: Writer, at: number): void {
    if (writer.command !== undefined) this.periods.push(...lead(writer.turnId, "command", 0, at));
    this.writers.set(itemId, writer);
    this.resume(itemId, at);
  }

  pause(itemId: string): void {
    const writer = this.writers.get(itemId);
    if (writer?.period) writer.period.to = Date.now();
    delete writer?.period;
  }

  resume(itemId: string, from: number): void {
    const writer = this.writers.get(itemId);
    if (!writer || writer.period) return;
    const { turnId, paths } = writer;
    writer.period = paths
      ? { turnId, by: "patch", from, to: Infinity, paths: new Set(paths.flatMap(ancestry)) }
      : { turnId, by: "command", from, to: Infinity };
    this.periods.push(writer.period);
  }

  ended(itemId: string): void {
    this.pause(itemId);
    this.writers.delete(itemId);
  }

  /** Notes that no unannounced command can have run up to now. */
  quiet(): void {
    this.quietUntil = Date.now();
  }

  /** Notes that a command may have just run without Codex announcing it. */
  unseenCommand(turnId: string, by: "command" | "guess"): void {
    // Put first, because `claim` prefers later entries and an announced command should win.
    this.periods.unshift(...lead(turnId, by, this.quietUntil, Date.now()));
  }

  /**
   * Counts changes to these paths as the user's until the returned function is called. A failed save never
   * calls it, so the period also has a time limit.
   */
  holdForUser(paths: string[], from: number): () => void {
    const period = { paths: new Set(paths), from, to: Date.now() + LONGEST_SAVE_MS };
    this.userPeriods.add(period);
    return () => this.userPeriods.delete(period);
  }

  isUsers(file: string, period: Period): boolean {
    return [...this.userPeriods].some(
      (each) => overlap(each, period) && ancestry(file).some((path) => each.paths.has(path)),
    );
  }

  turnEnded(turnId: string): void {
    this.turnEnds.set(turnId, Date.now());
  }

  /** Notes that a command has started in the user's terminal. Call the returned function when it ends. */
  userRuns(): () => void {
    const period = { from: Date.now() - TERMINAL_LAG_MS, to: Infinity };
    this.terminalPeriods.push(period);
    return () => (period.to = Date.now());
  }

  /** Why a change that a command could have made may be the user's after all. */
  doubtAbout({ by, turnId }: Claim, period: Period): "guess" | "terminal" | "late" | undefined {
    if (by === "guess") return "guess";
    if (this.terminalPeriods.some((each) => overlap(each, period))) return "terminal";
    return period.to > (this.turnEnds.get(turnId) ?? Infinity) + AFTERMATH_MS ? "late" : undefined;
  }

  /** Which turn made a change. A patch wins over a command and a command over a guess; then the latest wins. */
  claim(file: string, period: Period): Claim | undefined {
    const open = this.periods.filter((each) => overlap(each, period) && (each.paths?.has(file) ?? true));
    const latest = (by: Claim["by"]) => open.findLast((each) => each.by === by);
    return latest("patch") ?? latest("command") ?? latest("guess");
  }

  /** Drops the periods that ended before this time. */
  forget(before: number): void {
    this.periods = this.periods.filter(({ to }) => to >= before);
    this.terminalPeriods = this.terminalPeriods.filter(({ to }) => to >= before);
  }
}
