import type { PanelCommand } from "../../src/messages/actions";

interface SlashCommand {
  name: string;
  description: string;
  command: PanelCommand;
  argument?: "optional" | "required";
}

export const slashCommands: SlashCommand[] = [
  { name: "new", description: "Start a new thread", command: "newThread" },
  {
    name: "plan",
    description: "Plan before changing anything",
    command: "togglePlanMode",
    argument: "optional",
  },
  { name: "review", description: "Review the uncommitted changes", command: "review", argument: "optional" },
  { name: "compact", description: "Summarize the thread to free context", command: "compact" },
  { name: "fork", description: "Branch off into a new thread", command: "forkThread" },
  { name: "model", description: "Choose the model and effort", command: "pickModel" },
  { name: "status", description: "Show account, usage and access", command: "showStatus" },
  { name: "mcp", description: "Show the MCP servers", command: "showMcpServers" },
  { name: "skills", description: "Show the skills", command: "showSkills" },
  { name: "init", description: "Have Codex write an AGENTS.md", command: "init" },
  {
    name: "remember",
    description: "Add a note to your memory for this folder",
    command: "remember",
    argument: "required",
  },
];

/** Anything else that starts with a slash, such as a path, is an ordinary message. */
export function parseSlashCommand(
  text: string,
): { command: PanelCommand; argument?: string; problem?: string } | undefined {
  const [, name, argument] = /^\/(\w+)(?:\s+(.+))?$/s.exec(text.trim()) ?? [];
  const found = slashCommands.find((each) => each.name === name);
  if (!found) return undefined;
  if (found.argument || !argument) return { command: found.command, argument };
  const problem = `/${found.name} takes no text. Remove the text to run it, or the slash to send this to Codex.`;
  return { command: found.command, problem };
}
