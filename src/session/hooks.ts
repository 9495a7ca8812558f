import { isDeepStrictEqual } from "node:util";
import type { UntrustedHook } from "../messages/view";
import { capitalize } from "../messages/words";
import type { Hook } from "../protocol/hooks";
import type { CodexServer } from "../server/server";

/** Differs when the hook is edited, so that trust goes only to what the user has read. */
const idOf = ({ key, currentHash }: Hook) => `${currentHash} ${key}`;

const awaitsTrust = ({ enabled, trustStatus }: Hook) =>
  enabled && (trustStatus === "untrusted" || trustStatus === "modified");

function action({ command, server, tool, handlerType }: Hook): string {
  return (
    command ?? (server && tool ? `The tool ${tool} of the MCP server ${server}` : capitalize(handlerType))
  );
}

/** The user's hooks that Codex skips, without a word, until they are trusted. */
export class UntrustedHooks {
  private hooks: Hook[] = [];
  /** Kept for this window only, since the banner is the one way to trust a hook from here. */
  private readonly dismissed = new Set<string>();

  constructor(
    private readonly server: CodexServer,
    private readonly folder: string,
    private readonly changed: () => void,
  ) {}

  get view(): UntrustedHook[] {
    return this.hooks
      .filter((hook) => !this.dismissed.has(idOf(hook)))
      .map((hook) => ({
        id: idOf(hook),
        event: capitalize(hook.eventName),
        matcher: hook.matcher ?? undefined,
        action: action(hook),
        file: hook.sourcePath,
        modified: hook.trustStatus === "modified",
      }));
  }

  async refresh(): Promise<void> {
    const { connection } = await this.server.connect();
    const { data } = await connection.request("hooks/list", { cwds: [this.folder] });
    const hooks = data.flatMap((entry) => entry.hooks.filter(awaitsTrust));
    if (isDeepStrictEqual(hooks, this.hooks)) return;
    this.hooks = hooks;
    this.changed();
  }

  /** Writes to the user's `config.toml`, as the CLI does. */
  async trust(id: string): Promise<void> {
    await this.refresh();
    const hook = this.hooks.find((each) => idOf(each) === id);
    if (!hook) throw new Error("That hook has changed since it was shown, so nothing was trusted.");
    const { connection } = await this.server.connect();
    const value = { [hook.key]: { trusted_hash: hook.currentHash } };
    await connection.request("config/batchWrite", {
      edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }],
      reloadUserConfig: true,
    });
    await this.refresh();
  }

  dismiss(): void {
    for (const hook of this.hooks) this.dismissed.add(idOf(hook));
    this.changed();
  }
}
