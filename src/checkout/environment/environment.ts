import { existsSync } from "node:fs";
import type { Copies } from "../../base/copies";
import type { CodexConfig } from "../../protocol/config";
import type { Json } from "../../protocol/threads";
import type { Link } from "../../server/server";
import { withOwnPaths } from "./ownPaths";
import { leftToUs, policyConfig } from "./policy";
import { type TerminalSettings, terminalVariables, type Variables } from "./terminal";

export interface EnvironmentPlan {
  /** What the terminal's settings and the Python environment come to, under the user's Codex config. */
  variables: Variables;
  /** Those, and what else a command must not inherit from Codex. */
  overrides: Variables;
  config: Record<string, Json>;
}

export interface EnvironmentOptions {
  home: string;
  /** The editor's own environment, which Codex inherits. */
  env: NodeJS.ProcessEnv;
  terminal: () => TerminalSettings;
  copies: Copies;
}

/** Gives a thread's commands what the user's terminal has. None of it goes to Codex's own process. */
export class CommandEnvironment {
  constructor(
    private readonly folder: string,
    private readonly options: EnvironmentOptions,
  ) {}

  /**
   * All the variables of a terminal, were the workspace folder this directory. None leads into the folder itself, or a
   * worktree's `pip install -e .` would repoint the folder's environment.
   */
  ofTerminalIn(folder: string): NodeJS.ProcessEnv {
    const { env } = this.options;
    const variables = Object.entries(this.variablesIn(folder, () => true));
    return { ...env, ...Object.fromEntries(variables.map(([name, value]) => [name, value ?? undefined])) };
  }

  plan(config: Partial<CodexConfig>, { proxy }: Pick<Link, "proxy">): EnvironmentPlan {
    const { env } = this.options;
    const policy = config.shell_environment_policy ?? {};
    const variables = leftToUs(this.variablesIn(this.folder, existsSync), policy);
    // A terminal does not get the `http.*` settings either, and a command could show the model the proxy's password.
    const withoutProxy = Object.fromEntries(
      (proxy?.variables ?? []).map((name) => [name, env[name] ?? null]),
    );
    const overrides = { ...leftToUs(withoutProxy, policy), ...variables };
    return { variables, overrides, config: policyConfig(overrides, policy) };
  }

  private variablesIn(folder: string, takesOver: (own: string) => boolean): Variables {
    const { home, env, terminal } = this.options;
    const copies = this.options.copies.from(folder);
    const variables = terminalVariables(terminal(), { folder, home, env });
    if (!copies.isWorktree) return variables;
    return withOwnPaths(variables, env, (entry) =>
      takesOver(copies.own(entry)) ? copies.own(entry) : entry,
    );
  }
}
