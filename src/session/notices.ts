import { type Config, isAboutCloudConfig } from "../checkout/config";
import type { Notice } from "../messages/view";

const SANDBOX_ADVICE =
  "Until this machine allows that, commands fail. In a container that you can throw away, Full access needs no sandbox.";

/** Up to its details, this warning is a dump of Codex's own data structures. */
const OVERRULED = /^Configured value for `\w+` is disallowed by requirements;.* Details: /s;

const inPlainWords = (warning: string): string =>
  warning.replace(OVERRULED, "Your organisation's policy overrules your Codex config: ");

/** What Codex has to say about its set-up, for the panel's banners. */
export class Notices {
  private readonly warnings = new Set<string>();

  constructor(
    private readonly config: Pick<Config, "problem" | "onChange">,
    private readonly changed: () => void,
  ) {
    let wasBroken = false;
    config.onChange(() => {
      // Codex has warned about the broken config too, and does not withdraw a warning.
      if (wasBroken && !config.problem) this.warnings.clear();
      wasBroken = !!config.problem;
      changed();
    });
  }

  get all(): Notice[] {
    return this.under(this.config);
  }

  /** For a thread in a worktree, it is that worktree's config which has to be whole. */
  under({ problem }: Pick<Config, "problem">): Notice[] {
    if (problem) return [{ text: problem.detail, blocking: true, cause: problem.source }];
    return [...this.warnings].map((text) => ({ text, blocking: false }));
  }

  warn(summary: string, details?: string | null): void {
    // Every Linux machine without its own bubblewrap gets this one, and nothing is wrong there.
    if (summary.includes("use the bundled bubblewrap")) return;
    // Codex calls this an invalid config. The config's own problem names the true cause.
    if (isAboutCloudConfig(details ?? "")) return;
    const advice = /user namespaces|bubblewrap/.test(summary) && SANDBOX_ADVICE;
    this.warnings.add(inPlainWords([summary, details, advice].filter(Boolean).join(" ")));
    this.changed();
  }

  clear(): void {
    this.warnings.clear();
  }
}
