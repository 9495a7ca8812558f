import { HOOK_SERVER } from "../server/hooks/config";
import type { CodexServer } from "../server/server";

export interface McpServer {
  name: string;
  /** Codex's own word for it, such as `notStarted`. */
  state: string;
  signedOut: boolean;
  tools: string[];
  error: string | undefined;
}

/** The MCP servers in Codex's config. */
export class McpServers {
  constructor(private readonly server: Pick<CodexServer, "connect">) {}

  /** With the id of a loaded thread, each has its state in that thread. */
  async list(threadId: string | undefined): Promise<McpServer[]> {
    const { connection } = await this.server.connect();
    const { data } = await connection.request("mcpServerStatus/list", { threadId, limit: 100 });
    return data
      .filter(({ name }) => name !== HOOK_SERVER)
      .map(({ name, runtimeStatus, authStatus, tools, toolsError }) => ({
        name,
        state: runtimeStatus ?? "configured",
        signedOut: authStatus === "notLoggedIn" || runtimeStatus === "authenticationRequired",
        tools: Object.keys(tools),
        error: toolsError ?? undefined,
      }));
  }

  /** Resolves with the page on which the user signs in. */
  async startSignIn(name: string): Promise<string> {
    const { connection } = await this.server.connect();
    return (await connection.request("mcpServer/oauth/login", { name })).authorizationUrl;
  }
}
