import type { Checkout } from "../checkout/checkout";
import type { SandboxState } from "../messages/view";
import type { RequestParams } from "../protocol/requests";
import type { CodexServer, Link } from "../server/server";
import type { Thread } from "../threads";

interface Needs {
  server: CodexServer;
  threads: { readonly all: Thread[] };
  checkout: Pick<Checkout, "root">;
  changed: () => void;
}

/** On Windows, Codex has no sandbox until one is set up. Till then it asks before nearly every command and patch. */
export class WindowsSandbox {
  state: SandboxState = "ready";

  constructor(private readonly needs: Needs) {}

  async check({ connection, onWindows }: Link): Promise<void> {
    const missing =
      onWindows && (await connection.request("windowsSandbox/readiness", undefined)).status !== "ready";
    this.show(missing ? "missing" : "ready");
  }

  async setUp(mode: RequestParams["windowsSandbox/setupStart"]["mode"]): Promise<void> {
    const { server, threads, checkout } = this.needs;
    if (this.state !== "missing") return;
    if (threads.all.some(({ status }) => status.busy)) {
      throw new Error("Codex restarts once its sandbox is set up. Let the running turns end first.");
    }
    const { connection } = await server.connect();
    this.show("settingUp");
    let subscription: { dispose(): void } | undefined;
    const completed = new Promise<string | undefined>((resolve) => {
      subscription = connection.onNotification(({ method, params }) => {
        if (method !== "windowsSandbox/setupCompleted") return;
        resolve(params.success ? undefined : (params.error ?? "It gave no reason."));
      });
    });
    try {
      const { started } = await connection.request("windowsSandbox/setupStart", { mode, cwd: checkout.root });
      const problem = started ? await Promise.race([completed, connection.ended]) : "It did not begin.";
      if (problem) throw new Error(`Codex could not set up its sandbox: ${problem}`);
    } finally {
      subscription?.dispose();
      this.show("missing");
    }
    // A running server goes by the config that it started with.
    await server.restart();
  }

  private show(state: SandboxState): void {
    this.state = state;
    this.needs.changed();
  }
}
