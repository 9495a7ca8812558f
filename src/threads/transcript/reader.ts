import type { ThreadChanges } from "../../changes";
import type { Checkout } from "../../checkout/checkout";
import type { CheckResult } from "../../messages/checks";
import type { NewErrors, Row } from "../../messages/rows";
import type { Matches } from "../../messages/transcriptActions";
import { wordsOf } from "../../messages/words";
import type { Loader } from "../loading/loader";
import type { Findings } from "../review/findings";
import type { ThreadServices } from "../services";
import { CUT_OFF } from "./footer";
import type { ItemImage } from "./itemImages";
import { withoutCitations } from "./itemRows";
import { toMarkdown } from "./markdownExport";
import { Pager } from "./pager";
import { USAGE_LIMIT } from "./problems";
import type { Timeline } from "./timeline";
import { wholeCall } from "./toolRows";
import { Transcript } from "./transcript";
import type { TurnNotes } from "./turnNotes";

const MAX_MATCHES = 1000;
const searched = new Set(["user", "agent", "plan", "review"]);

interface Needs extends Pick<ThreadServices, "server" | "account"> {
  checkout: Pick<Checkout, "root">;
  timeline: Timeline;
  notes: TurnNotes;
  loader: Pick<Loader, "unavailable">;
  changes: Pick<ThreadChanges, "summary">;
  findings: Pick<Findings, "stateOf">;
}

/** A thread's transcript as its callers see it. Nothing here changes the thread. */
export class TranscriptReader {
  /** Only an editor knows of errors, so it sets this. */
  errorsOf: ((turnId: string) => NewErrors | undefined) | undefined;
  /** Likewise, only automation knows of checks. */
  checkOf: ((turnId: string) => CheckResult | undefined) | undefined;

  constructor(private readonly needs: Needs) {}

  /** Those that have been loaded, oldest first. */
  get rows(): readonly Row[] {
    return this.needs.timeline.transcript.rows;
  }

  get hasEarlier(): boolean {
    return this.needs.timeline.hasEarlier;
  }

  get(id: string): Row | undefined {
    return this.needs.timeline.transcript.get(id);
  }

  imagesOf(itemId: string): ItemImage[] {
    return this.needs.timeline.transcript.imagesOf(itemId);
  }

  loadEarlier(): Promise<void> {
    return this.needs.timeline.loadEarlier();
  }

  /** Loads pages until `enough` holds, or there are no more. */
  loadUntil(enough?: (rows: readonly Row[]) => boolean): Promise<readonly Row[]> {
    return this.needs.timeline.loadUntil(enough);
  }

  /** Adds to a row what we know and Codex does not. */
  annotate(row: Row): Row {
    const { notes, account, changes, findings } = this.needs;
    const note = notes.get(row.turnId);
    if (row.kind === "user") {
      return { ...row, synced: note?.synced?.[row.clientId ?? ""], editable: this.opensTurn(row) };
    }
    if ("status" in row && row.status === "stopped" && this.mayGoOnElsewhere(row.turnId)) {
      return row.kind === "turn"
        ? { ...row, status: "running", problem: undefined }
        : { ...row, status: "running" };
    }
    if (row.kind === "note" && row.starts && note?.helpersLack?.length) {
      return { ...row, caveat: `It works without the current ${note.helpersLack.join(", ")}.` };
    }
    if (row.kind === "agent" && row.status !== "done") return { ...row, text: withoutCitations(row.text) };
    if (row.kind === "review") {
      return {
        ...row,
        findings: row.findings.map((each) => ({ ...each, state: findings.stateOf(each.id) })),
      };
    }
    if (row.kind === "fold" && row.counts) {
      // Our own record knows what commands have changed, too.
      const summary = changes.summary(row.turnId);
      const files = summary ? summary.fileCount + summary.undoneCount : row.counts.files;
      return { ...row, counts: { ...row.counts, files } };
    }
    if (row.kind !== "turn") return row;

    const spent = account.limits.filter(({ usedPercent }) => usedPercent >= 100);
    const resetsAt = Math.max(0, ...spent.map((limit) => limit.resetsAt ?? 0));
    const problem =
      row.problem?.title === USAGE_LIMIT && resetsAt ? { ...row.problem, resetsAt } : row.problem;
    const [errors, check] = [this.errorsOf?.(row.turnId), this.checkOf?.(row.turnId)];
    return { ...row, problem, errors, check, stats: note?.stats, changes: changes.summary(row.turnId) };
  }

  async find(query: string): Promise<Matches> {
    const sought = query.toLowerCase();
    const found = (await this.loadUntil()).flatMap((row) => {
      if (!searched.has(row.kind) || !("text" in row) || !row.text.toLowerCase().includes(sought)) return [];
      const words = row.kind === "user" ? row.text : wordsOf(row.text);
      return { id: row.id, count: Math.max(1, words.toLowerCase().split(sought).length - 1) };
    });
    return { rows: found.slice(-MAX_MATCHES), capped: found.length > MAX_MATCHES };
  }

  async toMarkdown(): Promise<string> {
    const rows = (await this.loadUntil()).map((row) => this.annotate(row));
    return toMarkdown(this.needs.timeline.title, rows);
  }

  /** What a sub-agent has done so far. */
  async agentMarkdown(threadId: string): Promise<string> {
    const { connection } = await this.needs.server.connect();
    const pager = new Pager((await connection.request("thread/read", { threadId })).thread);
    const transcript = new Transcript(this.needs.checkout.root);
    while (!pager.done) transcript.prepend(await pager.next(connection, 100));
    return toMarkdown("A sub-agent's work", transcript.rows);
  }

  /** All of a command's or tool's output, or of a change's diff. A row has only its end. */
  async whole(itemId: string): Promise<string> {
    const { timeline } = this.needs;
    const live = timeline.outputSoFar(itemId);
    if (live !== undefined) return live;
    for await (const { item } of timeline.storedItems()) {
      if (item.id !== itemId) continue;
      if (item.type === "fileChange") {
        return item.changes.map(({ path, diff }) => `--- ${path}\n${diff}`).join("\n");
      }
      if (item.type === "commandExecution") return item.aggregatedOutput ?? "";
      if (item.type === "mcpToolCall" || item.type === "dynamicToolCall") return wholeCall(item);
    }
    throw new Error("Codex did not store this output. The end of it is in the transcript.");
  }

  /** False for a steer, which comes after another message in its turn. */
  private opensTurn({ id, turnId }: Row): boolean {
    const { rows } = this;
    for (
      let index = (this.needs.timeline.transcript.indexOf(id) ?? 0) - 1;
      rows[index]?.turnId === turnId;
      index--
    ) {
      if (rows[index]?.kind === "user") return false;
    }
    return true;
  }

  /** In Codex's store, a turn that another process is running reads the same as one that was killed. */
  private mayGoOnElsewhere(turnId: string): boolean {
    const last = this.rows.at(-1);
    const hasNoEnd = last?.kind === "turn" && last.problem?.title === CUT_OFF;
    return this.needs.loader.unavailable?.cause === "elsewhere" && hasNoEnd && last.turnId === turnId;
  }
}
