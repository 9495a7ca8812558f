import type { Notification, NotificationParams } from "../protocol/notifications";
import type { Link } from "../server/server";
import type { Thread } from "./thread";
import { describeHookRun } from "./transcript/asides";
import { agentName } from "./transcript/itemRows";
import type { CutOff } from "./transcript/journal";

type Handlers = {
  [M in Notification["method"]]?: (
    thread: Thread,
    params: NotificationParams<M>,
  ) => Promise<unknown> | undefined;
};

/** What a thread's own notifications mean beyond its transcript. */
const handlers: Handlers = {
  "item/completed": (thread, { item, threadId, turnId }) => {
    if (item.type !== "userMessage" && item.type !== "enteredReviewMode") return;
    thread.readiness.refreshSoon();
    const clientId = item.type === "userMessage" && item.clientId;
    return Promise.all([
      thread.markStarted(threadId),
      clientId && thread.goal.heard(thread.courier.outbox.find(clientId)?.text),
      clientId && thread.courier.delivered(clientId, turnId),
    ]);
  },
  "turn/started": (thread) => thread.goal.turnStarted(),
  "turn/completed": (thread, { turn }) => {
    const stats = thread.meter?.read();
    thread.meter = undefined;
    thread.readiness.refreshSoon();
    const { window, goal, courier, session } = thread;
    const completed = turn.status === "completed";
    if (turn.status === "failed" || courier.blockedIn === turn.id) session.threads.ended(thread, "failed");
    else if (goal.halted && completed) session.threads.ended(thread, "goalHalted");
    else if (!goal.active && completed) session.threads.ended(thread, "finished");
    return Promise.all([
      completed || goal.pause(),
      courier.turnEnded(completed),
      stats && thread.timeline.notes.add(turn.id, { stats }),
      thread.record.update(() => ({ window })),
      thread.changes.settled().then(() => {
        const files = thread.changes.summary(turn.id)?.files ?? [];
        return files.length ? thread.context.touched(files.map(({ path }) => path)) : undefined;
      }),
    ]);
  },
  "thread/tokenUsage/updated": (thread, { tokenUsage: { last, modelContextWindow: size } }) => {
    if (size) thread.window = { used: last.totalTokens, size };
  },
  "thread/goal/updated": (thread, { goal }) => thread.goal.updated(goal),
  "thread/goal/cleared": (thread) => {
    thread.goal.current = null;
  },
  "hook/completed": (thread, { run, turnId }) => {
    const blocks = run.eventName === "userPromptSubmit" && ["blocked", "stopped"].includes(run.status);
    if (blocks) thread.courier.blocked(turnId, describeHookRun(run));
  },
  "thread/name/updated": (thread, { threadName }) => {
    thread.name = threadName ?? undefined;
  },
  "thread/deleted": (thread) => {
    thread.loader.current = undefined;
    thread.unavailable = { cause: "gone", detail: "It was deleted." };
  },
};

function noteAgents(thread: Thread, { method, params }: Notification): void {
  if (method !== "item/started" && method !== "item/completed") return;
  const { item } = params;
  if (item.type === "subAgentActivity" && item.agentThreadId !== thread.id) {
    thread.agents.set(item.agentThreadId, agentName(item.agentPath));
  }
}

/** Hands a notification of a thread, or of one of its sub-agents, to each part that it concerns. */
export function observe(thread: Thread, notification: Notification, own: boolean): void {
  noteAgents(thread, notification);
  thread.requests.observe(notification);
  thread.changes.observe(notification, !own);
  if (own) {
    thread.timeline.observe(notification);
    thread.meter?.observe(notification, performance.now());
    thread.inBackground(thread.context.observe(notification));
  }
  thread.inBackground(thread.turns.observe(notification, own));
  const handler = handlers[notification.method] as
    ((thread: Thread, params: unknown) => Promise<unknown> | undefined) | undefined;
  const work = own ? handler?.(thread, notification.params) : undefined;
  if (work) thread.inBackground(work);
  thread.changed();
}

/** Our own Codex has gone or is about to, and the thread's turn with it. */
export function cutOff(thread: Thread, cause: CutOff): void {
  const { turns, timeline, session } = thread;
  if (turns.running && !timeline.transcript.hasEnded(turns.activeId ?? "")) {
    session.threads.ended(thread, "cutOff");
  }
  timeline.cutOff(cause);
  thread.changed();
}

export function loseLink(thread: Thread, { attached }: Link): void {
  // On a server of the user's own the turn goes on, and is picked up again with the link.
  if (attached) thread.readiness.loading = true;
  else cutOff(thread, "crash");
  thread.changes.serverLost(attached);
  thread.loader.current = undefined;
  thread.goal.current = null;
  thread.meter = undefined;
  thread.agents.clear();
  thread.turns.reset();
  thread.requests.dismiss();
  thread.courier.linkLost();
  thread.changed();
}
