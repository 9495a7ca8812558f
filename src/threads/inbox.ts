import type { Item } from "../protocol/items";
import type { Notification } from "../protocol/notifications";
import type { ServerRequestAnswer } from "../protocol/serverRequests";
import type { Turn } from "../protocol/threads";
import type { UserRequest } from "./approvals/approvals";
import { titleFrom } from "./composer/messageInput";
import type { TurnEnding } from "./events";
import type { Parts } from "./parts";
import { blocksMessage, hasActiveGoal, hasUnmetGoal, type RunState } from "./state";
import { describeHookRun } from "./transcript/asides";
import type { CutOff } from "./transcript/journal";
import { commandRow } from "./transcript/toolRows";

const tools = ["commandExecution", "fileChange", "mcpToolCall", "dynamicToolCall"] as const;

/** Where a session delivers what Codex says about a thread. It hands each piece to the parts that it concerns. */
export class Inbox {
  /** The turn whose end has been announced. A server that is shut down may report that end once more. */
  private endedTurnId: string | undefined;

  constructor(private readonly parts: Parts) {}

  /** The id is this thread's, or that of one of its sub-agents. */
  accepts(threadId: string): boolean {
    return threadId === this.parts.status.id || this.parts.running.state.agents.has(threadId);
  }

  agentFound(threadId: string, name: string): void {
    this.parts.running.apply({ type: "agentFound", threadId, name });
  }

  /** Each part is called on its own, so one that throws is logged and the others still hear the notification. */
  notify(notification: Notification): void {
    const { approvals, changes, timeline, starter, context, running, status, tasks, report } = this.parts;
    const ownId = status.id;
    const own = "threadId" in notification.params && notification.params.threadId === ownId;
    const before = running.state;
    tasks.run(() => approvals.observe(notification));
    if (own) {
      tasks.run(() => timeline.observe(notification, (itemId) => approvals.isOpenFor(itemId)));
      tasks.run(() => starter.observe(notification));
      tasks.run(() => context.observe(notification));
    }
    tasks.run(() => running.apply({ type: "notified", notification, ownId }));
    tasks.run(() => changes.observe(notification, own));
    tasks.run(() => this.heardFromAny(notification, own));
    if (own) tasks.run(() => this.heardFromOwn(notification, before));
    report.changed();
  }

  /** Resolves when the user has answered, or the request is withdrawn. */
  ask(request: UserRequest): Promise<ServerRequestAnswer> {
    const { approvals, changes, starter, timeline, running, status, tasks } = this.parts;
    const { threadId, turnId } = request.params;
    changes.signals.approvals.asked(request);
    if (threadId === status.id && turnId) starter.waitingForUser();
    const answer = approvals.ask(request, running.state.agents.get(threadId));
    if (request.method === "item/commandExecution/requestApproval") {
      tasks.runDetached(() => timeline.waitForApproval(request.params.itemId, answer));
    }
    // If the window is killed now, only the journal can tell this request from one that was declined.
    void timeline.save();
    return answer;
  }

  /** Our own Codex has gone or is about to, and the thread's turn with it. */
  cutOff(cause: CutOff): void {
    const { timeline, running, report } = this.parts;
    timeline.cutOff(cause);
    if (running.state.turn) this.announceEnd({ turnId: running.state.turn.id, status: "cutOff" });
    report.changed();
  }

  /** On the user's own server, which is `attached`, a turn goes on and is picked up again with the next link. */
  linkLost(attached: boolean): void {
    const { catchUp, changes, loader, starter, running, approvals, sender, report, tasks } = this.parts;
    const { turn } = running.state;
    if (attached) catchUp.fallBehind();
    else tasks.run(() => this.cutOff("crash"));
    tasks.run(() => changes.signals.serverLost(this.parts.status.id, attached));
    loader.forget();
    starter.takeStats();
    tasks.run(() => sender.linkLost());
    running.apply({ type: "linkLost" });
    tasks.run(() => approvals.dismiss());
    if (attached && turn) report.emit({ type: "turnEnded", turnId: turn.id, status: "disconnected" });
  }

  private heardFromAny({ method, params }: Notification, own: boolean): unknown {
    if (method === "turn/started") return this.parts.stopper.turnAnnounced(params.threadId);
    if (method !== "item/started" && method !== "item/completed") return undefined;
    const tool = tools.find((each) => each === params.item.type);
    if (!tool) return undefined;
    const call = {
      turnId: params.turnId,
      itemId: params.item.id,
      tool,
      agentId: own ? undefined : params.threadId,
    };
    const { report, placement } = this.parts;
    if (method === "item/started") return report.emit({ type: "toolStarted", ...call });
    const { item } = params;
    const result = item.type === "commandExecution" && commandRow(item, placement.checkout.root);
    return report.emit({ type: "toolEnded", ...call, ...(result && { result }) });
  }

  private heardFromOwn({ method, params }: Notification, before: RunState): unknown {
    const { goal, stopper, updates, sender, contextReader, timeline, loader } = this.parts;
    switch (method) {
      case "item/completed":
        return this.itemCompleted(params.threadId, params.turnId, params.item);
      case "turn/started":
        goal.turnAnnounced();
        return goal
          .pauseIfAccessChanged()
          .then((paused) => (paused ? stopper.stop() : updates.turnAnnounced()));
      case "turn/completed":
        return this.turnCompleted(params.turn, before);
      case "thread/goal/updated":
        return goal.updated();
      case "hook/completed":
        return blocksMessage(params.run) && sender.blocked(describeHookRun(params.run));
      case "thread/tokenUsage/updated": {
        const { last, modelContextWindow: size } = params.tokenUsage;
        if (size) contextReader.usage = { used: last.totalTokens, size };
        return undefined;
      }
      case "thread/name/updated":
        return timeline.renamed(params.threadName ?? undefined);
      case "thread/deleted":
        loader.forget();
        return loader.markUnavailable({ cause: "gone", detail: "It was deleted." });
      default:
        return undefined;
    }
  }

  private itemCompleted(threadId: string, turnId: string, item: Item): void {
    const { identity, sender, preloader, findings, updates, archive, tasks } = this.parts;
    if (item.type === "exitedReviewMode") tasks.add(findings.reviewed(item.id, item.review));
    if (item.type === "functionCallOutput") {
      tasks.add(updates.confirm(item, turnId));
      preloader.refreshSoon();
    }
    if (item.type !== "userMessage" && item.type !== "enteredReviewMode") return;
    preloader.refreshSoon();
    const isFirst = !identity.started;
    const marked = identity.markStarted(threadId);
    tasks.add(marked);
    // A review has no message to take a title from, and Codex would list the thread by the reviewer's prompt.
    if (isFirst && item.type === "enteredReviewMode") {
      tasks.add(marked.then(() => archive.rename(titleFrom(`Review: ${item.review}`))));
    }
    if (item.type === "userMessage" && item.clientId) tasks.add(sender.confirm(item.clientId, turnId));
  }

  /** Every turn ends here, whether we, Codex or another client started it. */
  private turnCompleted({ id: turnId, status }: Pick<Turn, "id" | "status">, before: RunState): void {
    const { stopper, background, goal, sender, starter, notes, contextReader } = this.parts;
    const { preloader, changes, report, tasks } = this.parts;
    const completed = status === "completed";
    const stats = starter.takeStats();
    const commandsEnded = before.stoppedAt === undefined ? undefined : stopper.endNewCommands();
    tasks.add(commandsEnded?.then(() => background.refresh()) ?? background.refresh());
    if (!completed) tasks.add(goal.pause());
    if (stats) tasks.add(notes.add(turnId, { stats }));
    tasks.add(contextReader.saveUsage());
    tasks.add(sender.turnEnded(completed));
    tasks.run(async () => {
      await changes.settled();
      const { fileCount = 0, unsureCount = 0 } = changes.summary(turnId) ?? {};
      if (fileCount + unsureCount > 0) report.emit({ type: "filesChanged", turnId });
    });
    preloader.refreshSoon();

    // A turn can complete just ahead of the interrupt. Stop has ended its commands and its check all the same.
    const isDone = completed && before.stoppedAt === undefined;
    const ending = isDone ? "completed" : status === "failed" ? "failed" : "stopped";
    this.announceEnd({ turnId, status: before.turn?.blocked ? "blocked" : ending });
  }

  private announceEnd(ending: TurnEnding): void {
    if (ending.turnId === this.endedTurnId) return;
    this.endedTurnId = ending.turnId;
    const { state } = this.parts.running;
    const halted = state.pursuedGoal && hasUnmetGoal(state);
    const goal =
      ending.status !== "completed"
        ? undefined
        : hasActiveGoal(state)
          ? "active"
          : halted
            ? "halted"
            : undefined;
    this.parts.report.emit({ type: "turnEnded", ...ending, goal });
  }
}
