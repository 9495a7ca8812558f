import * as z from "zod";
import type { AttachmentKind } from "./chips";
import { type Inspection, sourceAction } from "./inspection";
import { threadOptions } from "./options";
import type { Patch } from "./patch";
import { answer, type FieldProblems } from "./requests";
import { mixedWays } from "./review";
import { transcriptActions, type TranscriptResults } from "./transcriptActions";

/** The commands that the panel may run, without their `codexThreads.` prefix. */
export const panelCommand = z.enum([
  "newThread",
  "openInTab",
  "pickFolder",
  "addFolderToThread",
  "renameThread",
  "archiveThread",
  "restoreThread",
  "deleteThread",
  "forkThread",
  "exportThread",
  "continueInFreshThread",
  "reopenThread",
  "compact",
  "stop",
  "togglePlanMode",
  "pickModel",
  "review",
  "commit",
  "setCheck",
  "runCheck",
  "clearCheck",
  "setGoal",
  "setNotificationAddress",
  "newThreadInWorktree",
  "newThreadFromBranch",
  "pickWorktreeStart",
  "moveToWorktree",
  "moveToFolder",
  "applyWorktree",
  "reviewApplied",
  "undoApply",
  "updateWorktree",
  "undoUpdate",
  "createBranch",
  "openWorktreeTerminal",
  "openWorktreeWindow",
  "recreateWorktree",
  "showWorktrees",
  "showStatus",
  "showMcpServers",
  "showSkills",
  "init",
  "remember",
  "attachImage",
  "installCodex",
  "signIn",
  "restartServer",
  "setServerToken",
  "openConfig",
  "showLog",
  "openFolder",
  "manageTrust",
  "openSettings",
]);
export type PanelCommand = z.infer<typeof panelCommand>;

export type { Inspection, SourceAction } from "./inspection";

const nothing = z.object({});
const id = z.string();
/** A composer's text, and how many of the host's insertions it includes. */
const typed = z.object({ text: z.string(), seen: z.int().nonnegative() });

/** One step of editing a message that waits in the queue. */
const queueEdit = z.discriminatedUnion("step", [
  z.object({ step: z.enum(["begin", "done", "cancel"]) }),
  z.object({ step: z.literal("type"), text: z.string() }),
  z.object({ step: z.literal("detach"), attachmentId: id }),
]);
export type QueueEdit = z.infer<typeof queueEdit>;

const attachable = z.discriminatedUnion("kind", [
  z.object({
    kind: z.enum(["selection", "problems", "diff", "terminalCommand", "terminalSelection", "debugger"]),
  }),
  z.object({ kind: z.enum(["path", "uri"]), path: z.string() }),
  z.object({
    kind: z.literal("symbol"),
    path: z.string(),
    name: z.string(),
    lines: z.tuple([z.int().nonnegative(), z.int().nonnegative()]),
  }),
]);
export type Attachable = z.infer<typeof attachable>;

/** All that a panel can ask of the host. Nothing else gets past `panelMessage`. */
export const actions = {
  command: z.object({ command: panelCommand, argument: z.string().optional() }),
  signIn: z.object({ method: z.enum(["browser", "deviceCode", "apiKey", "cancel"]) }),
  setUpSandbox: z.object({ mode: z.enum(["elevated", "unelevated"]) }),
  dismissNotice: z.object({ text: z.string() }),
  hook: z.object({ id, action: z.enum(["trust", "open"]) }),
  dismissHooks: nothing,
  dismissUndelivered: nothing,

  setDraft: typed,
  restoreDraft: z.object({ text: z.string() }),
  send: typed.extend({ steer: z.boolean(), editorChip: id.optional() }),
  reply: z.object({ text: z.string() }),
  setOptions: threadOptions,
  outbox: z.object({ id, action: z.enum(["send", "remove"]) }),
  editQueued: z.object({ id, edit: queueEdit }),
  askSide: z.object({ question: z.string().min(1) }),
  side: z.object({ action: z.enum(["retry", "moveToDraft", "close"]) }),
  recall: nothing,
  suggest: z.object({ trigger: z.enum(["@", "$"]), query: z.string() }),
  suggestSymbols: z.object({ query: z.string() }),
  attach: attachable,
  attachImage: z.object({ name: z.string(), base64: z.string() }),
  detach: z.object({ id }),
  removeEditorChip: z.object({ id }),

  setTyped: z.object({ id, text: z.string() }),
  answer: z.object({ id, answer }),
  openProposal: z.object({ id, path: z.string() }),
  stopCommand: z.object({ id }),
  check: z.object({ action: z.enum(["fix", "showOutput"]) }),
  /** `typed` is all of the composer's text, `/later` included. */
  later: z.object({ typed: z.string(), editorChip: id.optional() }),
  continueAfterLimit: nothing,
  tellWhenEnded: z.object({ id }),
  wake: z.object({ id, action: z.enum(["send", "cancel"]) }),
  goal: z.object({ action: z.enum(["pause", "resume", "clear"]) }),
  editGoal: z.object({ objective: z.string(), budget: z.string() }),

  ...transcriptActions,
  turnChanges: z.object({ turnId: id, action: z.enum(["show", "showUnsure", "undo", "undoSome", "redo"]) }),
  /** With no path, it acts on the whole list. */
  review: z.object({
    action: z.enum(["show", "showUnsure", "keep", "undo", "redo"]),
    path: z.string().optional(),
  }),
  commit: z.discriminatedUnion("step", [
    z.object({ step: z.enum(["type", "confirm"]), message: z.string() }),
    z.object({ step: z.literal("choose"), path: z.string(), way: z.enum(mixedWays) }),
    z.object({ step: z.enum(["redraft", "cancel"]) }),
  ]),
  finding: z.object({ id, action: z.enum(["fix", "dismiss"]) }),
  plan: z.object({ id, action: z.enum(["copy", "open", "implement", "implementFresh"]) }),
  fork: z.object({ turnId: id }),
  rewind: z.object({ turnId: id }),

  worktreeSetup: z.discriminatedUnion("step", [
    /** `command` is the text that the user was shown. */
    z.object({ step: z.literal("allow"), command: z.string() }),
    z.object({ step: z.enum(["begin", "stop", "skip"]) }),
  ]),
  dismissWorktreeRemarks: nothing,
  countUnapplied: nothing,

  history: z.object({ query: z.string(), archived: z.boolean(), cursor: z.string().optional() }),
  worktreeOffer: z.object({ accept: z.boolean() }),
  recentThreads: nothing,
  openThread: nothing,
  inspect: nothing,
  sourceText: z.object({ id }),
  changeSource: z.object({ id, action: sourceAction }),
};

export interface Suggestion {
  kind: AttachmentKind | "skill" | "symbol";
  label: string;
  detail: string;
  /** What follows the `@` or `$` in the text. */
  name: string;
  attach?: Attachable;
}

export interface HistoryEntry {
  key: string;
  title: string;
  /** Missing for a draft that has not been sent. */
  updatedAt?: number;
  snippet?: string;
}

export interface HistoryPage {
  entries: HistoryEntry[];
  cursor?: string;
}

interface Results extends TranscriptResults {
  answer: FieldProblems;
  recall: string[];
  /** False if the user chose no time. */
  later: boolean;
  suggest: Suggestion[];
  suggestSymbols: Suggestion[];
  /** The label. Undefined if the user would rather not send it. */
  attach: string | undefined;
  attachImage: string;
  /** In files. Undefined if they cannot be counted. */
  countUnapplied: number | undefined;
  history: HistoryPage;
  recentThreads: HistoryEntry[];
  inspect: Inspection;
  sourceText: string;
}

export type ActionName = keyof typeof actions;
export type ActionArgs<Name extends ActionName> = z.output<(typeof actions)[Name]>;
export type ActionInput<Name extends ActionName> = z.input<(typeof actions)[Name]>;
export type ActionResult<Name extends ActionName> = Name extends keyof Results ? Results[Name] : unknown;

export const panelMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready"), timeZone: z.string() }),
  z.object({ type: z.literal("covered"), covered: z.boolean() }),
  z.object({ type: z.literal("focus"), focused: z.boolean() }),
  z.object({
    type: z.literal("action"),
    id: z.int(),
    /** The key of the thread that is meant, which may no longer be the one on screen. */
    thread: z.string(),
    name: z.enum(Object.keys(actions) as ActionName[]),
    args: z.unknown(),
  }),
]);
export type PanelMessage = z.infer<typeof panelMessage>;

export type Pane = "composer" | "history" | "inspector" | "find" | "request" | "commit";

export type HostMessage =
  /** Number 0 is a snapshot: a patch of the empty state. */
  | { type: "patch"; number: number; hostTime: number; patch: Patch; folder: string }
  | { type: "result"; id: number; value?: unknown; error?: string }
  | { type: "show"; pane: Pane }
  /** A command has attached these, and they are to be named at the caret. */
  | { type: "attached"; thread: string; labels: string[] }
  | { type: "jumpToEnd" };
