import type { AccessOption } from "./access";
import type { CheckView } from "./checks";
import type { Chip } from "./chips";
import type { DraftView } from "./draft";
import type { GoalView } from "./goal";
import type { Model } from "./models";
import type { ThreadOptions } from "./options";
import type { RequestCard } from "./requests";
import type { CommitView, ReviewList } from "./review";
import type { Step } from "./rows";
import type { Trigger } from "./triggers";
import type { WakeView } from "./wakes";
import type { Destination, WorktreeView } from "./worktree";

export type SignIn =
  | { step: "choose"; error?: string; optional: boolean }
  | { step: "browser"; url: string }
  | { step: "deviceCode"; url: string; code: string };

/** What stands between the user and a chat, if anything. */
export type Screen =
  | { kind: "chat" }
  | { kind: "noFolder" }
  | { kind: "untrusted" }
  | { kind: "starting" }
  | { kind: "missing"; title: string; reason: string }
  | { kind: "installing"; fraction?: number }
  | { kind: "signedOut"; signIn: SignIn }
  | { kind: "offline"; reason: string }
  | { kind: "crashed"; reason: string; stderr: string; attached: boolean };

export interface UsageLimit {
  /** Set for a limit of one model's own. */
  name?: string;
  usedPercent: number;
  windowMinutes?: number;
  resetsAt?: number;
}

export interface Notice {
  text: string;
  /** Nothing is sent while it stands. */
  blocking: boolean;
  /** What a blocking notice is about: `config.toml`, or the config that an organisation keeps online. */
  cause?: "configFile" | "cloudConfig";
}

export interface UntrustedHook {
  id: string;
  event: string;
  matcher?: string;
  /** Its command, word for word, or what else it does. */
  action: string;
  file: string;
  /** An earlier version of it was trusted. */
  modified: boolean;
}

export type SandboxState = "ready" | "missing" | "settingUp";

export interface OutboxEntry {
  id: string;
  text: string;
  chips: (Chip & { id: string })[];
  /** `paused`: it was queued when the thread was closed, and waits until the user carries on. */
  state: "queued" | "paused" | "sending" | "held";
  steer: boolean;
  trigger?: Trigger;
  /** Why it is held, if that is something that happened to this message. */
  problem?: string;
  /** Why it is held otherwise: what became of the turn or message that it was waiting for. */
  heldWithQueue?: string;
  /** Codex may have it, though it has not said so. */
  doubtful: boolean;
  /** It waits in its place while the user edits it, and `text` is then the whole of it. */
  editing: boolean;
}

/** A question about a thread, and an answer, that are no part of it. */
export interface SideCard {
  id: string;
  question: string;
  answer: string;
  state: "answering" | "answered" | "failed";
  problem?: string;
}

/** Why a thread takes no messages. */
export interface Unavailable {
  cause: "elsewhere" | "archived" | "gone" | "failed";
  detail: string;
}

export interface RunningTurn {
  /** Codex leaves even a cheap request unanswered. */
  unanswered?: boolean;
  /** By the host's clock, in epoch milliseconds. */
  stoppedAt?: number;
}

export type Activity = "running" | "waiting" | "unread" | "unfinished";

export interface ThreadView {
  /** Our own name for the thread, which it has before Codex gives it an id. */
  key: string;
  title: string;
  loading: boolean;
  started: boolean;
  unavailable: Unavailable | null;
  turn: RunningTurn | null;
  /** The running turn's checklist. */
  steps: Step[];
  options: ThreadOptions;
  fullAccess: boolean;
  /** The paths of the window's folders that it works in beside its own. */
  otherFolders: string[];
  /** Null while it works in the folder itself. */
  worktree: WorktreeView | null;
  draft: DraftView;
  /** The draft or a message exists only in this window, since storing it failed. */
  unstored: boolean;
  attachments: (Chip & { id: string })[];
  outbox: OutboxEntry[];
  requests: RequestCard[];
  side: SideCard | null;
  /** What Codex has said outside any turn. */
  remarks: { icon: string; text: string }[];
  goal: GoalView | null;
  background: { id: string; kind: "command" | "agent"; label: string }[];
  context: {
    sources: number;
    tokens: number;
    offerCompact: boolean;
    /** Differs whenever the inspector would show something else. */
    version?: string;
  } | null;
  /** How full the model's context window is, in tokens. */
  contextUsage: { used: number; size: number } | null;
  review: ReviewList | null;
  commit: CommitView | null;
}

/** What is set to go on in a thread without the user. */
export interface AutomationView {
  check: CheckView | null;
  /** The latest notification that did not reach the user's address, and how many did not. */
  undelivered: { at: number; text: string; reason: string; count: number } | null;
  wakes: WakeView[];
}

/** All that a panel shows, but for the rows. Each key is patched on its own. */
export interface View extends ThreadView, AutomationView {
  screen: Screen;
  folder: { name: string; showName: boolean; firstUse: boolean };
  notices: Notice[];
  untrustedHooks: UntrustedHook[];
  windowsSandbox: SandboxState;
  models: Model[];
  accesses: AccessOption[];
  limits: UsageLimit[];
  activity: Record<string, Activity>;
  followUp: "queue" | "steer";
  /** The active file and its selection, if they are to go with the next message. */
  editorChip: (Chip & { id: string }) | null;
  /** Set while the thread is on its way to another checkout. */
  movingTo: Destination | null;
  /** Another thread, which has this title, is editing the folder that this one works in. */
  worktreeOffer: { other: string } | null;
  hasEarlier: boolean;
  hasLater: boolean;
}

export const emptyView: View = {
  screen: { kind: "starting" },
  folder: { name: "", showName: false, firstUse: false },
  notices: [],
  untrustedHooks: [],
  windowsSandbox: "ready",
  models: [],
  accesses: [],
  limits: [],
  activity: {},
  followUp: "queue",
  editorChip: null,
  movingTo: null,
  worktreeOffer: null,
  hasEarlier: false,
  hasLater: false,
  key: "",
  title: "",
  loading: true,
  started: false,
  unavailable: null,
  turn: null,
  steps: [],
  options: {},
  fullAccess: false,
  otherFolders: [],
  worktree: null,
  draft: { text: "", revision: 0, seen: 0, insertions: [] },
  unstored: false,
  attachments: [],
  outbox: [],
  requests: [],
  side: null,
  remarks: [],
  goal: null,
  background: [],
  context: null,
  contextUsage: null,
  review: null,
  commit: null,
  check: null,
  undelivered: null,
  wakes: [],
};
