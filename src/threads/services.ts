import type { Clock } from "../base/clock";
import type { Move } from "../base/moves";
import type { Tasks } from "../base/tasks";
import type { AccessRules } from "../checkout/accessRules";
import type { Checkout } from "../checkout/checkout";
import type { EditorQueries, LinkQuestion } from "../context";
import type { Access, AccessChoice } from "../messages/access";
import type { Model } from "../messages/models";
import type { Profile } from "../messages/options";
import type { SignIn, UsageLimit } from "../messages/view";
import type { HookEndpoint } from "../server/hooks/endpoint";
import type { CodexServer } from "../server/server";
import type { ThreadStore } from "./store";

export interface ModelChoice {
  model?: string;
  effort?: string;
}

/** What the threads of one workspace folder remember together. */
export interface FolderDefaults {
  readonly value: ModelChoice & { used?: boolean; acceptsFullAccess?: boolean };
  markUsed(): Promise<void>;
  acceptFullAccess(): Promise<void>;
  setModel(choice: ModelChoice): Promise<void>;
  /** History has to be told of a thread with no turn, since Codex does not list it. */
  listAsDraft(key: string, listed: boolean): Promise<void>;
  /** Tries again to store what a failed write has left in memory. */
  flush(): Promise<void>;
}

export interface AccountStatus {
  readonly signedOut: boolean;
  readonly signIn: SignIn | undefined;
  readonly type: string | undefined;
  readonly models: Model[];
  readonly limits: UsageLimit[];
}

/** The questions that can come before a user's message. Each opens a dialog. */
export interface Dialogs {
  /** Asks whether to save before turns, if files in these folders are unsaved and the user has not said. Rejects on Cancel. */
  askAboutSaving(folders: string[]): Promise<void>;
  /** Undefined leaves the question open. */
  allowLink(question: LinkQuestion): Promise<boolean | undefined>;
}

/** What a thread needs of the editor. Only `dialogs` may wait for the user. */
export interface Editor {
  dialogs: Dialogs;
  queries: EditorQueries;
  /** The real paths of the window's folders. */
  workspaceFolders(): string[];
  /** Saves the unsaved files in these folders, if the user has chosen that. */
  saveBeforeTurn(folders: string[]): Promise<void>;
}

/** Where a thread works for as long as it is open. To move, it is closed and opened again. */
export interface Placement {
  readonly checkout: Checkout;
  /** Paths in Codex's record of its earlier turns have to make these. */
  readonly moves: Move[];
  /** What the model is to hear of its checkout with the next message. */
  readonly notes: string[];
  /** Known only of a thread in a worktree, which is not brought back to show an archived one. */
  readonly isArchived: boolean;
  told(notes: string[]): Promise<void>;
  /** The thread is on screen, so its worktree is made or brought back. */
  shown(): Promise<void>;
  /** Resolves once a turn can run there. */
  ready(signal: AbortSignal): Promise<void>;
  /** A thread that is made from this one works in the same place. */
  share(key: string): Promise<void>;
  setArchived(archived: boolean): Promise<void>;
  release(): Promise<void>;
}

/** All that a thread gets from the session that it belongs to. */
export interface ThreadServices {
  server: Pick<CodexServer, "connect" | "status">;
  store: ThreadStore;
  folder: FolderDefaults;
  account: AccountStatus;
  consent: { require(rules: AccessRules | undefined, choice: AccessChoice, request: string): Promise<void> };
  editor: Editor;
  hooks: { refresh(): Promise<void> };
  hookEndpoint: Pick<HookEndpoint, "forThread">;
  liveness: { readonly unanswered: boolean };
  /** The editor's settings for the workspace folder. */
  defaults: () => { access: Access; profile: Profile; editorTools: boolean; autoTitle: boolean };
  /** The texts of the messages that wait outside a thread's outbox, for a time or an event. */
  waitingIn: (key: string) => string[];
  clock: Clock;
  tasks: Tasks;
}

/** Everything that loads a thread or starts a turn in it runs under its lock, one task at a time. */
export type Lock = <T>(task: () => Promise<T> | T) => Promise<T>;
