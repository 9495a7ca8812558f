import type { Inspection } from "../messages/actions";
import type { ChangeSummary, Row } from "../messages/rows";
import type { ThreadView } from "../messages/view";
import { chipOf } from "./composer/attachment";
import type { Thread } from "./thread";
import { CUT_OFF } from "./transcript/footer";
import { withoutCitations } from "./transcript/itemRows";
import { toMarkdown } from "./transcript/markdownExport";
import { USAGE_LIMIT } from "./transcript/problems";
import type { Transcript } from "./transcript/transcript";

export function threadView(thread: Thread): Omit<ThreadView, "draft"> {
  const { record, session, turns, readiness } = thread;
  const { model, effort } = thread.modelChoice;
  const reply = thread.loader.current?.reply;
  const config = session.checkout.config.values;
  const changes: ChangeSummary | undefined = thread.changes.summary();
  return {
    key: thread.key,
    title: thread.title,
    loading: readiness.loading && !thread.unavailable,
    started: record.value.started ?? false,
    unavailable: thread.unavailable,
    turn: turns.view,
    options: {
      model: model ?? reply?.model ?? config?.model ?? undefined,
      effort: effort ?? reply?.reasoningEffort ?? config?.model_reasoning_effort ?? undefined,
      ...thread.access,
      plan: record.value.options.plan,
      profile: thread.profile,
    },
    fullAccess: thread.fullAccess || (turns.busy && thread.loader.unsandboxed),
    attachments: thread.draft.attachments.map((each) => ({ id: each.id, ...chipOf(each) })),
    unstored: thread.unstored,
    outbox: thread.courier.outbox.view,
    requests: thread.requests.cards,
    remarks: thread.timeline.remarks,
    goal: thread.goal.current,
    background: turns.leftRunning,
    context: readiness.preview,
    contextUsage: thread.window ?? null,
    changes: changes?.fileCount ? changes : null,
    unreviewed: thread.changes.unreviewed.length > 0,
  };
}

function opensTurn(transcript: Transcript, { id, turnId }: Row): boolean {
  for (let index = (transcript.indexOf(id) ?? 0) - 1; transcript.rows[index]?.turnId === turnId; index--) {
    if (transcript.rows[index]?.kind === "user") return false;
  }
  return true;
}

/** A turn that another process is running reads the same as one that was killed. */
function mayGoOnElsewhere({ unavailable, timeline }: Thread, turnId: string): boolean {
  const last = timeline.transcript.rows.at(-1);
  const hasNoEnd = last?.kind === "turn" && last.problem?.title === CUT_OFF;
  return unavailable?.cause === "elsewhere" && hasNoEnd && last.turnId === turnId;
}

/** Adds to a row what we know and Codex does not. */
export function annotate(thread: Thread, row: Row): Row {
  const { notes, transcript } = thread.timeline;
  const note = notes.get(row.turnId);
  if (row.kind === "user") {
    return { ...row, synced: note?.synced?.[row.clientId ?? ""], editable: opensTurn(transcript, row) };
  }
  if ("status" in row && row.status === "stopped" && mayGoOnElsewhere(thread, row.turnId)) {
    return row.kind === "turn"
      ? { ...row, status: "running", problem: undefined }
      : { ...row, status: "running" };
  }
  if (row.kind === "note" && row.starts && note?.helpersLack?.length) {
    return { ...row, caveat: `It works without the current ${note.helpersLack.join(", ")}.` };
  }
  if (row.kind === "agent" && row.status !== "done") return { ...row, text: withoutCitations(row.text) };
  if (row.kind !== "turn") return row;

  const spent = thread.session.account.limits.filter(({ usedPercent }) => usedPercent >= 100);
  const resetsAt = Math.max(0, ...spent.map((limit) => limit.resetsAt ?? 0));
  const problem = row.problem?.title === USAGE_LIMIT && resetsAt ? { ...row.problem, resetsAt } : row.problem;
  return { ...row, problem, stats: note?.stats, changes: thread.changes.summary(row.turnId) };
}

export async function exportMarkdown(thread: Thread): Promise<string> {
  const rows = await thread.timeline.loadUntil();
  return toMarkdown(
    thread.title,
    rows.map((row) => annotate(thread, row)),
  );
}

export async function inspect(thread: Thread) {
  const snapshot = await thread.readContext();
  const loaded = thread.turns.busy ? thread.loader.current?.context : undefined;
  const inspection = await thread.context.inspect(snapshot, loaded);
  const toolsWanted = thread.session.host.contextSettings(thread.session.folder).editorTools;
  const view: Inspection = {
    sources: inspection.sources.map(({ text, ...source }) => ({ ...source, hasText: text !== "" })),
    notices: inspection.notices,
    notes: [
      `Without their headings, the context files take about ${inspection.totalTokens.toLocaleString("en")} of the ${inspection.limitTokens.toLocaleString("en")} tokens allowed.`,
      ...inspection.warnings,
      ...(toolsWanted && !thread.hasEditorTools
        ? [
            "This thread began without the editor tools, as in the CLI, and cannot get them. A fresh thread has them.",
          ]
        : []),
    ],
  };
  return { view, textOf: (id: string) => inspection.sources.find((source) => source.id === id)?.text ?? "" };
}
