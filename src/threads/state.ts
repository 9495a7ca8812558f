import type { GoalInfo } from "../protocol/goal";
import type { Notification } from "../protocol/notifications";
import type { Origin } from "./events";
import { agentName } from "./transcript/itemRows";

export interface Command {
  itemId: string;
  processId: string;
  command: string;
  /** The thread or sub-agent that started it. */
  threadId: string;
}

/** All that runs in a thread. Only `reduce` makes a new one. */
export interface RunState {
  /** Our own attempt at a turn. `overtaken`: a turn began or ended before the reply came, so the reply is old news. */
  readonly starting?: { step: "preparing" | "requested" | "overtaken"; origin: Origin };
  /** The id is empty until Codex has named the turn. `blocked`: a hook has refused a message in it. */
  readonly turn?: { id: string; origin: Origin | "external"; blocked?: boolean };
  readonly stoppedAt?: number;
  /** The turn ids that `turn/interrupt` takes, by thread id. In a review, the thread's is the reviewer's own turn. */
  readonly announced: ReadonlyMap<string, string>;
  /** The names of the sub-agents, at work or not, by thread id. */
  readonly agents: ReadonlyMap<string, string>;
  /** Commands that have outlived their turn. */
  readonly commands: readonly Command[];
  readonly goal: GoalInfo | null;
  /** The goal has been active during the latest turn. */
  readonly pursuedGoal: boolean;
}

export type RunAction =
  | { type: "preparing" | "requested"; origin: Origin }
  /** Codex has answered the request for a turn. */
  | { type: "accepted"; turnId: string }
  | { type: "attemptEnded" }
  | { type: "stopped"; at: number }
  /** `ownId` tells the thread's own notifications from those of its sub-agents. */
  | { type: "notified"; notification: Notification; ownId: string | undefined }
  /** The turn was running before we connected. */
  | { type: "rejoined"; threadId: string; turnId: string }
  | { type: "agentFound"; threadId: string; name: string }
  | { type: "commandsListed"; commands: Command[] }
  | { type: "goalRead"; goal: GoalInfo | null }
  | { type: "linkLost" };

export const idle: RunState = {
  announced: new Map(),
  agents: new Map(),
  commands: [],
  goal: null,
  pursuedGoal: false,
};

/** A turn runs, or we are about to start one. */
export const isRunning = ({ starting, turn }: RunState): boolean => !!(starting ?? turn);
export const isSteerable = ({ turn, stoppedAt }: RunState): boolean => !!turn?.id && stoppedAt === undefined;
export const hasActiveGoal = ({ goal }: RunState): boolean => goal?.status === "active";
export const hasUnmetGoal = ({ goal }: RunState): boolean => !!goal && goal.status !== "complete";

/** The model is at work in the thread or a sub-agent, or a goal is between two of its turns. */
export const isWorking = (state: RunState): boolean =>
  !!state.turn || state.announced.size > 0 || hasActiveGoal(state);

/** Ending Codex now would interrupt something. */
export const isBusy = (state: RunState): boolean =>
  isRunning(state) || isWorking(state) || state.commands.length > 0;

/** Returns the same object when nothing has changed, as for nearly every notification. */
export function reduce(state: RunState, action: RunAction): RunState {
  switch (action.type) {
    case "preparing":
    case "requested":
      return { ...state, starting: { step: action.type, origin: action.origin } };
    case "accepted":
      // A request that meets a running turn joins it, which does not make that turn ours.
      if (state.starting?.step !== "requested" || state.turn) return state;
      return { ...state, turn: { id: action.turnId, origin: state.starting.origin } };
    case "attemptEnded":
      return { ...state, starting: undefined, stoppedAt: state.turn && state.stoppedAt };
    case "stopped": {
      // An aborted preparation takes a moment to end, and the user need not watch that.
      const next = state.starting?.step === "preparing" ? { ...state, starting: undefined } : state;
      return isRunning(next) ? { ...next, stoppedAt: next.stoppedAt ?? action.at } : next;
    }
    case "notified":
      return notified(state, action.notification, action.ownId);
    case "rejoined": {
      const { threadId, turnId: id } = action;
      const turn = { origin: "external" as const, ...state.turn, id };
      return { ...state, turn, announced: withEntry(state.announced, threadId, id) };
    }
    case "agentFound":
      return { ...state, agents: withEntry(state.agents, action.threadId, action.name) };
    case "commandsListed":
      return { ...state, commands: action.commands };
    case "goalRead":
      return withGoal(state, action.goal);
    case "linkLost":
      return { ...idle, starting: overtake(state) };
  }
}

function notified(state: RunState, { method, params }: Notification, ownId: string | undefined): RunState {
  const own = "threadId" in params && params.threadId === ownId;
  switch (method) {
    case "turn/started": {
      const announced = withEntry(state.announced, params.threadId, params.turn.id);
      if (!own) return { ...state, announced };
      const origin = state.starting?.step === "requested" ? state.starting.origin : "external";
      const turn = state.turn?.id ? state.turn : ({ origin, ...state.turn, id: params.turn.id } as const);
      return { ...state, announced, turn, starting: overtake(state), pursuedGoal: hasActiveGoal(state) };
    }
    case "turn/completed": {
      const announced = new Map([...state.announced].filter(([threadId]) => threadId !== params.threadId));
      if (!own) return { ...state, announced };
      return { ...state, announced, turn: undefined, stoppedAt: undefined, starting: overtake(state) };
    }
    case "item/started":
    case "item/completed": {
      const { item } = params;
      if (item.type === "subAgentActivity" && item.agentThreadId !== ownId) {
        return { ...state, agents: withEntry(state.agents, item.agentThreadId, agentName(item.agentPath)) };
      }
      const ended = method === "item/completed" && state.commands.find(({ itemId }) => itemId === item.id);
      return ended ? { ...state, commands: state.commands.filter((each) => each !== ended) } : state;
    }
    case "hook/completed":
      return own && state.turn && blocksMessage(params.run)
        ? { ...state, turn: { ...state.turn, blocked: true } }
        : state;
    case "thread/goal/updated":
      return own ? withGoal(state, params.goal) : state;
    case "thread/goal/cleared":
      return own ? withGoal(state, null) : state;
    default:
      return state;
  }
}

export const blocksMessage = ({ eventName, status }: { eventName: string; status: string }): boolean =>
  eventName === "userPromptSubmit" && (status === "blocked" || status === "stopped");

const overtake = ({ starting }: RunState): RunState["starting"] =>
  starting?.step === "requested" ? { ...starting, step: "overtaken" } : starting;

const withEntry = (map: ReadonlyMap<string, string>, key: string, value: string) =>
  new Map(map).set(key, value);

const withGoal = (state: RunState, goal: GoalInfo | null): RunState => ({
  ...state,
  goal,
  pursuedGoal: state.pursuedGoal || goal?.status === "active",
});
