import { displayPath } from "../../base/paths";
import type { Field } from "../../messages/requests";
import type { Progress, RowBody } from "../../messages/rows";
import type { Item, ItemOf } from "../../protocol/items";
import { readMessage, triggerIn } from "../composer/messageInput";
import { NO_VERDICT, readVerdict } from "../review/findingText";
import { fileDiffs } from "./fileDiffs";
import { commandRow, progress, toolRow } from "./toolRows";

interface Place {
  folder: string;
  /** For the kinds of item that carry no status of their own. */
  status: Progress;
}

const note = (icon: string, text: string, link?: string) => ({ kind: "note" as const, icon, text, link });
const step = (icon: string, text: string, link?: string): RowBody => ({
  ...note(icon, text, link),
  routine: true,
});

/**
 * Removes the citation markers that models write after a web search, such as
 * `\ue200cite\ue202turn0search0\ue201`.
 */
export const withoutCitations = (text: string) => text.replace(/\ue200[^\ue200\ue201\n]*(?:\ue201|$)/g, "");

export const agentName = (agentPath: string) => agentPath.slice(agentPath.lastIndexOf("/") + 1);

function questionFields({ questions }: ItemOf<"agentMessage">): Field[] | undefined {
  return questions?.map(({ title, options }, index) => ({
    id: String(index),
    label: title,
    type: options?.length ? "one" : "text",
    options: options?.map((value) => ({ value, label: value })),
    open: true,
    required: false,
  }));
}

const agentWork = new Map([
  ["spawnAgent", "Started a sub-agent"],
  ["wait", "Waited for sub-agents"],
  ["closeAgent", "Closed a sub-agent"],
  ["interruptAgent", "Stopped a sub-agent"],
  ["listAgents", "Listed the sub-agents"],
]);

const agentNews = new Map([
  ["started", "started"],
  ["completed", "finished"],
  ["interrupted", "was stopped"],
]);

/** Undefined for an item that the transcript shows in another way. */
const rowMakers: { [Type in Item["type"]]: (item: ItemOf<Type>, place: Place) => RowBody | undefined } = {
  userMessage: (item) => ({
    kind: "user",
    clientId: item.clientId ?? undefined,
    ...readMessage(item.content),
    trigger: triggerIn(item.content),
  }),
  agentMessage: (item, { status }) => ({
    kind: "agent",
    text: withoutCitations(item.text),
    status,
    phase: item.phase ? (item.phase === "commentary" ? "commentary" : "answer") : undefined,
    questions: questionFields(item),
  }),
  reasoning: (item, { status }) => ({ kind: "reasoning", text: item.summary.join("\n\n"), status }),
  plan: (item, { status }) => ({ kind: "plan", text: item.text, status }),
  commandExecution: (item, { folder }) => commandRow(item, folder),
  fileChange: (item, { folder }) => ({
    kind: "fileChange",
    files: fileDiffs(item.changes, folder),
    status: progress(item.status),
  }),
  mcpToolCall: toolRow,
  dynamicToolCall: toolRow,
  // Codex echoes synced context as these items. The line under the user's message already reports it.
  functionCallOutput: () => undefined,
  hookPrompt: (item) => step("zap", `A hook added: ${item.fragments.map(({ text }) => text).join(" ")}`),
  collabAgentToolCall: ({ tool, prompt }, { status }) => ({
    kind: "note",
    icon: "organization",
    routine: true,
    text:
      tool === "wait" && status === "running"
        ? "Waiting for sub-agents"
        : [agentWork.get(tool) ?? "Wrote to a sub-agent", prompt].filter(Boolean).join(": "),
    caveat: tool === "spawnAgent" ? "It gets AGENTS.md, but no other context files." : undefined,
  }),
  subAgentActivity: ({ kind, agentPath, agentThreadId }) => ({
    kind: "note",
    icon: "organization",
    routine: true,
    text: `Sub-agent ${agentName(agentPath)} ${agentNews.get(kind) ?? "got a message"}`,
    starts: kind === "started" ? "agent" : undefined,
    agentId: agentThreadId,
  }),
  webSearch: ({ query }) => step("globe", query ? `Searched the web for “${query}”` : "Searching the web"),
  imageView: ({ path }, { folder }) => step("file-media", `Looked at ${displayPath(folder, path)}`, path),
  imageGeneration: ({ savedPath, revisedPrompt, status }, place) => {
    const outcome = place.status === "running" ? "Making" : status === "failed" ? "Could not make" : "Made";
    const text = [`${outcome} an image`, revisedPrompt].filter(Boolean).join(": ");
    return note("file-media", text, savedPath ?? undefined);
  },
  sleep: ({ durationMs }) => step("watch", `Waited ${Math.round(durationMs / 1000)} s`),
  enteredReviewMode: ({ review }) => ({
    kind: "note",
    icon: "git-compare",
    text: `Review: ${review}`,
    starts: "review",
  }),
  // Without a verdict, the turn's last row says what happened.
  exitedReviewMode: ({ id, review }, { folder }) =>
    review === NO_VERDICT ? undefined : { kind: "review", text: review, ...readVerdict(id, review, folder) },
  contextCompaction: (_, { status }) => ({
    ...note("fold", status === "running" ? "Compacting the conversation" : "Compacted the conversation"),
    compacts: true,
  }),
  unknown: ({ kind }) => note("circle-small", `Codex did something that this version cannot show: ${kind}`),
};

const MAX_NOTE_CHARS = 600;

export const clipNote = (text: string) =>
  text.length > MAX_NOTE_CHARS ? `${text.slice(0, MAX_NOTE_CHARS)}…` : text;

export function itemRow(item: Item, place: Place): RowBody | undefined {
  const make = rowMakers[item.type] as (item: Item, place: Place) => RowBody | undefined;
  const row = make(item, place);
  return row?.kind === "note" ? { ...row, text: clipNote(row.text) } : row;
}
