import { spawn } from "node:child_process";
import { Emitter } from "vscode-jsonrpc/node";
import type { Log } from "../files/log";
import type { Notification } from "../protocol/notifications";
import { Connection, type AnswerRequest } from "./connection";

export interface ServerSettings {
  codexPath: string;
  transport: "stdio" | "websocket" | "attach";
  serverUrl: string;
}

export interface ServerOptions {
  /** The working directory of the child. */
  folder: string;
  /** Where "Install Codex" puts its copy. */
  installDir: string;
  clientVersion: string;
  env: NodeJS.ProcessEnv;
  settings: () => ServerSettings;
  attachToken: () => Promise<string | undefined>;
  answer: AnswerRequest;
  log: Log;
}

export type ServerStatus =
  | { state: "stopped" }
  | { state: "starting" }
  | { state: "ready" }
  /** The server died or the link dropped, and another try is on its way. */
  | { state: "recovering"; reason: string }
  | { state: "missing"; reason: string }
  | { state: "tooOld"; version: string }
  /** Only `restart` leaves this state. `stderr` is the redacted end of the child's. */
  | { state: "failed"; reason: string; stderr: string };

/** A server that has answered `initialize`. */
export interface Link {
  connection: Connection;
  version: string;
  codexHome: string;
  /** The server is the user's own: other clients may use it, and it outlives this link. */
  attached: boolean;
}

/** The app-server of one workspace folder: started on first use, and again when it dies. */
export class CodexServer {
  status: ServerStatus = { state: "stopped" };
  private readonly statusChanged = new Emitter<ServerStatus>();
  readonly onStatus = this.statusChanged.event;
  private readonly notified = new Emitter<Notification>();
  /** Notifications of every link, from before `initialize` is answered. */
  readonly onNotification = this.notified.event;
  private readonly linked = new Emitter<Link>();
  /** Fires for each new link, before any `connect` resolves with it. */
  readonly onLink = this.linked.event;
  private readonly unlinked = new Emitter<Link>();
  /** Fires when a link has ended for any reason, after its last notification. */
  readonly onUnlink = this.unlinked.event;
  private starting: Promise<Link> | undefined;
  pid: number | undefined;

  constructor(private readonly options: ServerOptions) {}

  /** Starts the server if need be. Rejects with a message fit to show when it cannot be had. */
  connect(): Promise<Link> {
    return (this.starting ??= this.start());
  }

  async restart(): Promise<Link> {
    await this.stop();
    return this.connect();
  }

  /** Ends our child and all of its own, or leaves an attached server. A later `connect` starts anew. */
  async stop(): Promise<void> {
    const link = await this.starting?.catch(() => undefined);
    if (!link) return;
    await new Promise((resolve) => {
      link.connection.onClose(resolve);
      void link.connection.close();
    });
  }

  private async start(): Promise<Link> {
    const { folder, env, settings, answer, log, clientVersion } = this.options;
    this.statusChanged.fire((this.status = { state: "starting" }));
    const child = spawn(settings().codexPath, ["app-server"], {
      cwd: folder,
      env,
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.pid = child.pid;
    child.stdin.on("error", () => undefined);
    const connection = new Connection(
      {
        send: (message) => void child.stdin.write(`${message}\n`),
        listen(listener) {
          let rest = "";
          child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
            const lines = (rest + chunk).split("\n");
            rest = lines.pop() ?? "";
            for (const line of lines) listener.message(line);
          });
          child.on("close", () => listener.closed("Codex ended."));
        },
        close: () => Promise.resolve(void child.stdin.end()),
      },
      answer,
      log,
    );
    connection.onNotification((notification) => this.notified.fire(notification));
    const { userAgent, codexHome } = await connection.request("initialize", {
      clientInfo: { name: "codex_threads", title: "Codex Threads", version: clientVersion },
      capabilities: { experimentalApi: true, requestAttestation: false },
    });
    const link = { connection, version: userAgent, codexHome, attached: false };
    connection.onClose(() => {
      this.starting = undefined;
      this.unlinked.fire(link);
      this.statusChanged.fire((this.status = { state: "stopped" }));
    });
    this.linked.fire(link);
    this.statusChanged.fire((this.status = { state: "ready" }));
    return link;
  }
}
