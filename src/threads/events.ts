import type { RowOf } from "../messages/rows";
import type { Trigger } from "../messages/triggers";
import type { Attachment } from "./composer/attachment";

export const origins = ["user", "automation"] as const;
/** Who asks for a turn. Only a user's message may open a dialog. */
export type Origin = (typeof origins)[number];

export interface SubmitRequest {
  text: string;
  attachments?: Attachment[];
  origin: Origin;
  /** The transcript shows it with the message, and the model is told. */
  trigger?: Trigger;
  /** Its text becomes the thread's goal once Codex has it. */
  goal?: { tokenBudget: number | null };
  /** Joins the running turn instead of waiting for its end. */
  steer?: boolean;
  /** The thread is not worth a request for its title. */
  untitled?: boolean;
}

export interface TurnEnding {
  turnId: string;
  /**
   * `blocked`: one of the user's hooks refused the message. `cutOff`: our own Codex ended in mid-turn.
   * `disconnected`: we stopped hearing of the turn, as when the link to the user's own server is lost. If it is still
   * running when the link is back, it is announced as started again.
   */
  status: "completed" | "failed" | "blocked" | "stopped" | "cutOff" | "disconnected";
}

export type TurnOutcome =
  | TurnEnding
  /** Codex has not confirmed the message. It stays in the outbox, where the user can send it. */
  | { status: "held"; reason: string }
  | { status: "discarded" };

/** A submitted message. Its promises never reject. */
export interface Submission {
  /** The id of the turn that took the message up, or undefined if it was held or discarded first. */
  started: Promise<string | undefined>;
  finished: Promise<TurnOutcome>;
  /** Discards the message if Codex does not have it yet, and otherwise stops its turn. */
  cancel(): Promise<void>;
}

/** Set when a hold is news in itself, and does not follow from a Stop or from how a turn ended. */
export type HoldCause = "failed" | "cutOff";

/** How a task has ended that had a follow-up. */
export type FollowUpEnding = "finished" | "checkFailed" | "goalHalted" | "stopped";

export type CommandResult = Pick<RowOf<"command">, "status" | "exitCode" | "text" | "clipped">;

interface ToolCall {
  turnId: string;
  itemId: string;
  tool: "commandExecution" | "fileChange" | "mcpToolCall" | "dynamicToolCall";
  /** The thread id of the sub-agent that made the call, if one did. */
  agentId: string | undefined;
}

export type ThreadEvent =
  /** An `external` turn was started by Codex itself, as for a goal, or by another client. */
  | { type: "turnStarted"; turnId: string; origin: Origin | "external" }
  /** With an `active` goal another turn follows. A `halted` one is not met, and no turn follows. */
  | ({ type: "turnEnded"; goal?: "active" | "halted" } & TurnEnding)
  | ({ type: "toolStarted" } & ToolCall)
  /** A sub-agent's command has no row in the transcript, so only `result` says how it went. */
  | ({ type: "toolEnded"; result?: CommandResult } & ToolCall)
  /** We are about to end a command, as the user has asked. */
  | { type: "commandStopping"; itemId: string }
  | { type: "approvalOpened" | "approvalClosed"; cardId: string }
  /** All that the turn changed is recorded, and `changes.summary(turnId)` lists it. */
  | { type: "filesChanged"; turnId: string }
  | { type: "followUpEnded"; ending: FollowUpEnding }
  | ({ type: "messageDelivered"; messageId: string; turnId: string } & Pick<
      SubmitRequest,
      "text" | "trigger" | "goal"
    >)
  | { type: "messageHeld"; messageId: string; reason: string; cause?: HoldCause }
  | { type: "messageDiscarded"; messageId: string };

/** How a part of a thread speaks to the outside. */
export interface Reporter {
  emit: (event: ThreadEvent) => void;
  /** Something that a panel shows may have changed. */
  changed: () => void;
}
