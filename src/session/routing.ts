import type { Notification } from "../protocol/notifications";
import type { ServerRequest, ServerRequestAnswer } from "../protocol/serverRequests";
import { redact, secretsIn } from "../server/redact";
import { promptFor } from "../threads/approvals/approvals";
import type { Thread } from "../threads/thread";
import { observe } from "../threads/threadEvents";
import type { Session } from "./session";

export function routeNotification(session: Session, notification: Notification): void {
  const { method, params } = notification;
  const threadId = "threadId" in params ? params.threadId : undefined;
  if (threadId) {
    const thread = session.threads.owning(threadId);
    if (thread) observe(thread, notification, thread.id === threadId);
  } else if (method === "thread/started") {
    const { id, parentThreadId, agentNickname } = params.thread;
    if (parentThreadId) session.threads.owning(parentThreadId)?.agents.set(id, agentNickname ?? "helper");
  } else if (method === "configWarning") {
    session.log.warn(params.summary);
    session.notices.warn(params.summary, params.details);
  } else if (method === "warning") {
    session.notices.warn(params.message);
  } else if (method === "mcpServer/startupStatus/updated") {
    if (params.status !== "failed") return;
    const details = redact(params.error ?? "", secretsIn(session.host.server.env));
    session.notices.warn(`The MCP server “${params.name}” is not available.`, details);
  } else if (method === "skills/changed") {
    session.contextChanged();
  } else {
    session.inBackground(session.account.observe(notification));
  }
}

/** A sub-agent can ask before anything has named it, and Codex then knows whose it is. */
async function adopt(session: Session, threadId: string): Promise<Thread | undefined> {
  const { connection } = await session.server.connect();
  const { parentThreadId, agentNickname } = (await connection.request("thread/read", { threadId })).thread;
  const owner = parentThreadId
    ? (session.threads.owning(parentThreadId) ?? (await adopt(session, parentThreadId)))
    : undefined;
  owner?.agents.set(threadId, agentNickname ?? "helper");
  return owner;
}

export async function routeRequest(session: Session, request: ServerRequest): Promise<ServerRequestAnswer> {
  const { threadId } = request.params;
  const thread = session.threads.owning(threadId) ?? (await adopt(session, threadId).catch(() => undefined));
  if (request.method === "item/tool/call") {
    return session.checkout.context.runEditorTool(
      request.params,
      session.host.queries,
      thread?.folders.slice(1),
    );
  }
  if (!thread) return promptFor(request, { folder: session.folder, changesOf: () => [] }).dismissal;

  thread.changes.asked(request);
  if (thread.id === threadId && request.params.turnId) thread.meter?.paused(performance.now());
  const answer = thread.requests.ask(request, thread.agents.get(threadId));
  // If the window is killed now, only the journal can tell this question from one that was declined.
  void thread.timeline.save();
  session.threads.asked(thread);
  return answer;
}
