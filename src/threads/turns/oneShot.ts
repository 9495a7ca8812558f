import { unlessAborted } from "../../base/abort";
import type { Disposable } from "../../base/emitter";
import type { Checkout } from "../../checkout/checkout";
import type { Connection } from "../../server/connection";
import { ifRefused } from "../../server/errors";
import { loadParams } from "../access/grant";
import { textInput } from "../composer/messageInput";
import { leanConfig } from "../loading/leanProfile";
import { planAccess } from "../loading/plan";
import type { ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";
import { describeError } from "../transcript/problems";

/** Leaves out all that Codex would add to a prompt, and whatever of the user's it would run. */
const bareConfig = {
  ...leanConfig,
  project_doc_max_bytes: 0,
  developer_instructions: "",
  include_permissions_instructions: false,
  include_environment_context: false,
  "skills.include_instructions": false,
  "features.shell_tool": false,
  "features.view_image": false,
  "features.hooks": false,
  notify: [],
  thread_unload_delay_secs: 0,
};

interface Needs extends Pick<ThreadServices, "server" | "account" | "tasks"> {
  checkout: Pick<Checkout, "root" | "config">;
  settings: Pick<ThreadSettings, "modelChoice">;
}

/** Asks the thread's model one small thing in a read-only thread of its own, which Codex neither stores nor lists. */
export class OneShot {
  constructor(private readonly needs: Needs) {}

  async ask(instructions: string, prompt: string, signal: AbortSignal): Promise<string> {
    const { server, checkout, settings, account, tasks } = this.needs;
    const { connection } = await server.connect();
    const rules = await checkout.config.read(connection);
    const { policy } = planAccess({ access: { access: "ask" }, folders: [checkout.root] }, rules);
    const servers = Object.keys(rules.config.mcp_servers ?? {}).map(
      (name) => [name, { enabled: false }] as const,
    );
    const started = await connection.request("thread/start", {
      cwd: checkout.root,
      ...loadParams(policy),
      ephemeral: true,
      baseInstructions: instructions,
      config: { ...bareConfig, mcp_servers: Object.fromEntries(servers) },
    });

    const threadId = started.thread.id;
    const { model = started.model } = settings.modelChoice;
    const effort = account.models.find(({ id }) => id === model)?.efforts.find((each) => each === "low");
    const listeners: Disposable[] = [];
    const answer = answerIn(connection, threadId, listeners);
    answer.catch(() => undefined);
    let turnId: string | undefined;
    try {
      signal.throwIfAborted();
      // Codex pastes a skill for a `$name` anywhere in a message.
      const input = [textInput(prompt.replace(/\$(?=\w)/g, "$\u200b"))];
      turnId = (await connection.request("turn/start", { threadId, input, model, effort })).turn.id;
      return (await unlessAborted(signal, () => answer)).replaceAll("$\u200b", "$");
    } finally {
      for (const listener of listeners) listener.dispose();
      tasks.run(async () => {
        // Codex refuses this if the turn has just ended.
        if (turnId && signal.aborted) {
          await connection.request("turn/interrupt", { threadId, turnId }).catch(ifRefused({}));
        }
        await connection.request("thread/unsubscribe", { threadId });
      });
    }
  }
}

/** The last message of the thread's next turn. */
function answerIn(connection: Connection, threadId: string, listeners: Disposable[]): Promise<string> {
  let text = "";
  return new Promise((resolve, reject) =>
    listeners.push(
      connection.onClose((reason) => reject(new Error(reason))),
      connection.onNotification(({ method, params }) => {
        if (!("threadId" in params) || params.threadId !== threadId) return;
        if (method === "item/completed" && params.item.type === "agentMessage") text = params.item.text;
        if (method !== "turn/completed") return;
        if (params.turn.status === "completed" && text.trim()) resolve(text);
        else {
          reject(
            new Error(params.turn.error ? describeError(params.turn.error).title : "There was no answer"),
          );
        }
      }),
    ),
  );
}
