import { fileURLToPath } from "node:url";
import { unlessAborted } from "../../base/abort";
import type { Checkout } from "../../checkout/checkout";
import { exec, type ExecOutcome } from "../../server/exec";
import { execSandbox } from "../access/execSandbox";
import { planAccess } from "../loading/plan";
import type { Placement, ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";

/** No login shell: its profile could replace the `PATH` that the thread's commands have. */
const flagsOf: Record<string, string[]> = { powershell: ["-NoProfile", "-Command"], cmd: ["/d", "/c"] };

interface RunOptions {
  timeLimitMs: number;
  onOutput: (text: string) => void;
  signal: AbortSignal;
}

interface Needs extends Pick<ThreadServices, "server" | "consent" | "editor"> {
  key: string;
  checkout: Pick<Checkout, "root" | "config" | "environment">;
  placement: Pick<Placement, "ready">;
  settings: Pick<ThreadSettings, "access" | "folders">;
}

/** Runs a command line as the thread's own commands run: in its checkout, with its sandbox and variables. */
export class Shell {
  constructor(private readonly needs: Needs) {}

  /** Waits until the checkout is ready. `save` saves the unsaved files, if the user has chosen that for turns. */
  async prepare({ save, signal }: { save: boolean; signal: AbortSignal }): Promise<void> {
    const { placement, editor, settings } = this.needs;
    await placement.ready(signal);
    if (save) await unlessAborted(signal, () => editor.saveBeforeTurn(settings.folders));
  }

  /** The model hears nothing of it. Rejects if it could not be run to its end. */
  async run(line: string, { timeLimitMs, onOutput, signal }: RunOptions): Promise<ExecOutcome> {
    const { link, params } = await unlessAborted(signal, () => this.plan(line));
    return exec(link, { ...params, timeoutMs: Math.ceil(timeLimitMs) }, onOutput, signal);
  }

  private async plan(line: string) {
    const { key, server, checkout, settings, consent } = this.needs;
    const link = await server.connect();
    const [rules, { shell, cwd }] = await Promise.all([
      checkout.config.read(link.connection),
      link.connection.request("environment/info", { environmentId: "local" }),
    ]);
    const { policy, folders } = planAccess(settings, rules);
    await consent.require(rules, settings.access, `command in ${key}`);
    const params = {
      command: [shell.path, ...(flagsOf[shell.name] ?? ["-c"]), line],
      cwd: checkout.root,
      env: checkout.environment.plan(rules.config, link).overrides,
      ...execSandbox(policy, rules, { folders, serverCwd: cwd ? fileURLToPath(cwd) : undefined }),
    };
    return { link, params };
  }
}
