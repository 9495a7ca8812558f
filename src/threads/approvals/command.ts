import path from "node:path";
import * as z from "zod";
import { displayPath, isInside } from "../../base/paths";
import type { ServerRequestParams } from "../../protocol/serverRequests";
import { unwrapCommand } from "../transcript/commandLine";
import { describePermissions } from "./permissions";
import type { Option, Prompt, PromptContext } from "./prompt";

type Wording = Omit<Option, "answer">;

const commandRule = z.object({
  acceptWithExecpolicyAmendment: z.object({ execpolicy_amendment: z.array(z.string()) }),
});
const networkRule = z.object({
  applyNetworkPolicyAmendment: z.object({
    network_policy_amendment: z.object({ host: z.string(), action: z.string() }),
  }),
});

const plainDecisions = new Map<unknown, Wording>([
  ["accept", { label: "Approve", role: "approve" }],
  [
    "acceptForSession",
    {
      label: "Allow for this session",
      role: "grant",
      consequence: "The same request is approved without asking until Codex reloads the thread.",
    },
  ],
  ["decline", { label: "Decline", role: "decline" }],
  ["cancel", { label: "End turn", role: "refuse", consequence: "Declines, and Codex stops working." }],
]);

/** The button's wording for a decision. Undefined for one from a newer Codex, which is then not offered. */
function word(decision: unknown): Wording | undefined {
  const words = commandRule.safeParse(decision).data?.acceptWithExecpolicyAmendment.execpolicy_amendment;
  if (words) {
    const prefix = words.map((each) => (/^[\w./:=@-]+$/.test(each) ? each : JSON.stringify(each))).join(" ");
    return {
      label: "Always allow",
      role: "grant",
      consequence: `Saves a rule in Codex: any command that starts with “${prefix}” runs without asking, in every folder.`,
    };
  }
  const rule = networkRule.safeParse(decision).data?.applyNetworkPolicyAmendment.network_policy_amendment;
  if (!rule) return plainDecisions.get(decision);
  const allows = rule.action === "allow";
  return {
    label: allows ? "Always allow host" : "Always block host",
    role: allows ? "grant" : "refuse",
    consequence: `Saves a rule in Codex: ${rule.host} is ${allows ? "reached" : "blocked"} without asking.`,
  };
}

/** A longer command may not fit in the card, so the user is warned to read all of it. */
const GLANCE = { lines: 6, chars: 200 };

type Params = ServerRequestParams<"item/commandExecution/requestApproval">;

function title({ networkApprovalContext: network, kind }: Params): string {
  if (network) return `Connect to ${network.host} over ${network.protocol}?`;
  return kind === "writeStdin" ? "Send input to a running command?" : "Run this command?";
}

export function commandPrompt(params: Params, { folder }: PromptContext): Prompt {
  const offered = params.availableDecisions ?? ["accept", "acceptForSession", "cancel"];
  // Codex takes `decline`, which lets the turn go on, even where it does not list it.
  const decisions = [
    ...offered.filter((decision) => decision !== "decline" && decision !== "cancel"),
    "decline",
    ...offered.filter((decision) => decision === "cancel"),
  ];
  const place =
    params.cwd && (isInside(folder, params.cwd) ? displayPath(path.dirname(folder), params.cwd) : params.cwd);
  const command = params.command ? unwrapCommand(params.command) : undefined;
  const lines = command?.split("\n").length ?? 0;
  const long = command !== undefined && (lines > GLANCE.lines || command.length > GLANCE.chars);
  return {
    title: title(params),
    command,
    warnings: long
      ? [
          `Read to its end: it has ${lines > GLANCE.lines ? `${lines} lines` : `${command.length} characters`}.`,
        ]
      : [],
    reason: params.reason ?? undefined,
    facts: [
      ...(place ? [`In the folder ${place}`] : []),
      ...describePermissions(params.additionalPermissions ?? {}),
    ],
    options: decisions.flatMap((decision) => {
      const wording = word(decision);
      return wording ? { ...wording, answer: () => ({ decision }) } : [];
    }),
    dismissal: { decision: "cancel" },
  };
}
