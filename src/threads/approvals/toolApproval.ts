import * as z from "zod";
import type { ServerRequestParams } from "../../protocol/serverRequests";
import type { Json } from "../../protocol/threads";
import type { Option, Prompt } from "./prompt";

const text = z.string().optional().catch(undefined);
/** What Codex puts in an elicitation's `_meta` when it asks whether an MCP tool may run. */
const toolCall = z.object({
  codex_approval_kind: z.literal("mcp_tool_call"),
  tool_name: text,
  tool_description: text,
  tool_params: z.unknown().optional(),
  persist: z.unknown().optional(),
});

const lastingChoices = [
  {
    persist: "session",
    label: "Allow for this session",
    consequence: "This tool runs without asking, whatever its arguments, until Codex reloads the thread.",
  },
  {
    persist: "always",
    label: "Always allow",
    consequence:
      "Saves a rule in the config.toml that has the server: this tool runs without asking, whatever its arguments, in later threads too.",
  },
];

/** Longer text may not fit in the card. */
const GLANCE = { lines: 6, chars: 200 };

function lengthWarnings(shown: string): string[] {
  const lines = shown.split("\n").length;
  if (lines > GLANCE.lines) return [`Read the arguments to their end: they have ${lines} lines.`];
  return shown.length > GLANCE.chars
    ? [`Read the arguments to their end: they have ${shown.length} characters.`]
    : [];
}

function describedAs(description: string | undefined): string[] {
  const [first = ""] = description?.trim().split("\n") ?? [];
  if (!first) return [];
  const start = first.length > GLANCE.chars ? `${first.slice(0, GLANCE.chars)}…` : first;
  return [`The server says of the tool: ${start}`];
}

/** What to show of an MCP tool's call, and the ways to allow it. Undefined for any other elicitation. */
export function toolApproval({
  serverName,
  message,
  _meta,
}: ServerRequestParams<"mcpServer/elicitation/request">): Omit<Prompt, "dismissal"> | undefined {
  const call = toolCall.safeParse(_meta).data;
  if (!call) return undefined;
  const accept =
    (meta: Json): Option["answer"] =>
    () => ({ action: "accept", content: {}, _meta: meta });
  const tool = call.tool_name ? `the tool “${call.tool_name}”` : "a tool";
  const json = JSON.stringify(call.tool_params ?? {}, null, 2);
  const command = json === "{}" ? undefined : json;
  const offered = [call.persist].flat();
  return {
    title: `Run ${tool} of the MCP server “${serverName}”?`,
    // Codex's default question only repeats the title.
    reason: message?.startsWith(`Allow the ${serverName} MCP server to run`)
      ? undefined
      : (message ?? undefined),
    command,
    warnings: lengthWarnings(json),
    facts: [...(command ? [] : ["It is given no arguments."]), ...describedAs(call.tool_description)],
    options: [
      { label: "Approve", role: "approve", answer: accept(null) },
      ...lastingChoices
        .filter(({ persist }) => offered.includes(persist))
        .map(({ persist, ...wording }): Option => ({
          ...wording,
          role: "grant",
          answer: accept({ persist }),
        })),
    ],
  };
}
