import type { CodexConfig } from "../../protocol/config";
import type { Json } from "../../protocol/threads";
import type { Link } from "../../server/server";
import { leftToUs, policyConfig } from "./policy";
import { type TerminalSettings, terminalVariables, type Variables } from "./terminal";

export interface EnvironmentPlan {
  /** What the terminal's settings and the Python environment come to, under the user's Codex config. */
  variables: Variables;
  config: Record<string, Json>;
}

export interface EnvironmentOptions {
  home: string;
  /** The editor's own environment, which Codex inherits. */
  env: NodeJS.ProcessEnv;
  terminal: () => TerminalSettings;
}

/** Gives a thread's commands what the user's terminal has. None of it goes to Codex's own process. */
export class CommandEnvironment {
  constructor(
    private readonly folder: string,
    private readonly options: EnvironmentOptions,
  ) {}

  /** All the variables of a terminal, were the workspace folder this directory. */
  ofTerminalIn(folder: string): NodeJS.ProcessEnv {
    const { home, env, terminal } = this.options;
    const variables = Object.entries(terminalVariables(terminal(), { folder, home, env }));
    return { ...env, ...Object.fromEntries(variables.map(([name, value]) => [name, value ?? undefined])) };
  }

  plan(config: Partial<CodexConfig>, { proxy }: Pick<Link, "proxy">): EnvironmentPlan {
    const { home, env, terminal } = this.options;
    const policy = config.shell_environment_policy ?? {};
    const variables = leftToUs(terminalVariables(terminal(), { folder: this.folder, home, env }), policy);
    // A terminal does not get the `http.*` settings either, and a command could show the model the proxy's password.
    const withoutProxy = Object.fromEntries(
      (proxy?.variables ?? []).map((name) => [name, env[name] ?? null]),
    );
    return { variables, config: policyConfig({ ...leftToUs(withoutProxy, policy), ...variables }, policy) };
  }
}
