import type { Checkout } from "../checkout/checkout";
import type { EditorQueries } from "../context";
import type { Notification } from "../protocol/notifications";
import type { ServerRequest, ServerRequestAnswer } from "../protocol/serverRequests";
import type { CodexServer } from "../server/server";
import { promptFor, type Thread } from "../threads";

const UNNAMED_AGENT = "helper";

interface Needs {
  threads: { readonly all: Thread[] };
  server: Pick<CodexServer, "connect">;
  /** For a request of a thread that is not open here. */
  checkout: Checkout;
  queries: EditorQueries;
}

/** Takes what Codex says about a thread, or about one of its sub-agents, to that thread's inbox. */
export class Router {
  constructor(private readonly needs: Needs) {}

  /** Returns false for a notification that is about no thread. */
  deliver(notification: Notification): boolean {
    const { method, params } = notification;
    if (method === "thread/started") {
      const { id, parentThreadId, agentNickname } = params.thread;
      if (parentThreadId) this.ownerOf(parentThreadId)?.inbox.agentFound(id, agentNickname ?? UNNAMED_AGENT);
      return true;
    }
    const threadId = "threadId" in params && params.threadId;
    if (threadId) this.ownerOf(threadId)?.inbox.notify(notification);
    // A thread's MCP servers are the session's business too.
    return !!threadId && method !== "mcpServer/startupStatus/updated";
  }

  async answer(request: ServerRequest): Promise<ServerRequestAnswer> {
    const { threadId } = request.params;
    const thread = this.ownerOf(threadId) ?? (await this.findOwner(threadId).catch(() => undefined));
    const { context, root } = thread?.checkout ?? this.needs.checkout;
    if (request.method === "item/tool/call") {
      return context.runEditorTool(request.params, this.needs.queries, thread?.status.folders.slice(1));
    }
    return thread?.inbox.ask(request) ?? promptFor(request, { folder: root, changesOf: () => [] }).dismissal;
  }

  private ownerOf(threadId: string): Thread | undefined {
    return this.needs.threads.all.find(({ inbox }) => inbox.accepts(threadId));
  }

  /** A sub-agent can make a request before any notification has named it. Codex knows its parent. */
  private async findOwner(threadId: string): Promise<Thread | undefined> {
    const { connection } = await this.needs.server.connect();
    const { parentThreadId, agentNickname } = (await connection.request("thread/read", { threadId })).thread;
    if (!parentThreadId) return undefined;
    const owner = this.ownerOf(parentThreadId) ?? (await this.findOwner(parentThreadId));
    owner?.inbox.agentFound(threadId, agentNickname ?? UNNAMED_AGENT);
    return owner;
  }
}
