import { isDeepStrictEqual } from "node:util";
import type { Notice } from "../messages/view";
import type { CodexConfig } from "../protocol/config";
import type { NotificationParams } from "../protocol/notifications";
import type { Connection } from "../server/connection";
import { RequestRefused } from "../server/errors";
import { type AccessRules, readRules } from "./access/rules";

const SANDBOX_ADVICE =
  "Until this machine allows that, commands fail. In a container that you can throw away, Full access needs no sandbox.";

/** How Codex names the settings that an organisation keeps online for its ChatGPT accounts. */
const CLOUD_CONFIG = /cloud config (bundle|fragment)/i;

/** Up to its details, this warning is a dump of Codex's own data structures. */
const OVERRULED = /^Configured value for `\w+` is disallowed by requirements;.* Details: /s;

const inPlainWords = (warning: string): string =>
  warning.replace(OVERRULED, "Your organisation's policy overrules your Codex config: ");

const nextStep = {
  configFile: "Mend config.toml, then try again.",
  cloudConfig:
    "Codex could not load your organisation's settings. Check your connection, restart Codex, then try again.",
};

/** Codex's `config.toml` as it applies to one folder, and what Codex has to say about it. */
export class Configuration {
  rules: AccessRules | undefined;
  private problem: Notice | undefined;
  private readonly warnings = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly changed: () => void,
  ) {}

  get latest(): CodexConfig | undefined {
    return this.rules?.config;
  }

  get notices(): Notice[] {
    if (this.problem) return [this.problem];
    return [...this.warnings].map((text) => ({ text, blocking: false }));
  }

  /** Throws when it cannot be read: Codex would fall back to its defaults, and so to another provider. */
  async read(connection: Connection): Promise<AccessRules> {
    try {
      const rules = await readRules(connection, this.folder);
      if (isDeepStrictEqual(rules, this.rules) && !this.problem) return rules;
      this.rules = rules;
      if (this.problem) this.reset();
      this.changed();
      return rules;
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      const cause = CLOUD_CONFIG.test(error.message) ? "cloudConfig" : "configFile";
      this.problem = { text: error.message, blocking: true, cause };
      this.changed();
      throw new BrokenConfig(nextStep[cause], { cause: error });
    }
  }

  warn({ summary, details }: Pick<NotificationParams<"configWarning">, "summary" | "details">): void {
    // Every Linux machine without its own bubblewrap gets this one, and nothing is wrong there.
    if (summary.includes("use the bundled bubblewrap")) return;
    // Codex calls this an invalid config. `read` names it rightly, for as long as it lasts.
    if (CLOUD_CONFIG.test(details ?? "")) return;
    const advice = /user namespaces|bubblewrap/.test(summary) && SANDBOX_ADVICE;
    this.warnings.add(inPlainWords([summary, details, advice].filter(Boolean).join(" ")));
    this.changed();
  }

  reset(): void {
    this.problem = undefined;
    this.warnings.clear();
  }
}

export class BrokenConfig extends Error {}
