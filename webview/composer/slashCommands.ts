import { diffChars } from "diff";
import type { PanelCommand } from "../../src/messages/actions";

interface SlashCommand {
  name: string;
  description: string;
  /** `side` and `later` are actions of the panel's, and no commands of the editor's. */
  command: PanelCommand | "side" | "later";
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
  { name: "side", description: "Ask without adding to the thread", command: "side", argument: "required" },
  {
    name: "goal",
    description: "Work until done: [--budget 200k] objective",
    command: "setGoal",
    argument: "required",
  },
  { name: "compact", description: "Summarize the thread to free context", command: "compact" },
  {
    name: "commit",
    description: "Commit what this thread has changed",
    command: "commit",
    argument: "optional",
  },
  { name: "check", description: "Go on until a command passes", command: "setCheck", argument: "optional" },
  {
    name: "later",
    description: "Send a message later, as in /later 20m …",
    command: "later",
    argument: "required",
  },
  { name: "fork", description: "Continue in a copy of the thread", command: "forkThread" },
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

const COMMAND = /^\/(\w+)(?:\s+(.+))?$/s;
/** A swap of two letters, or a wrong one, takes one letter out and puts one in. */
const MAX_TYPO_EDITS = 2;

export interface UnknownCommand {
  name: string;
  /** The command that it may be a typo of. */
  closest?: string;
}

/**
 * Detects a text that looks like a slash command but is not one. A path such as `/etc/hosts` does not count.
 */
export function unknownCommand(text: string): UnknownCommand | undefined {
  const name = COMMAND.exec(text.trim())?.[1];
  if (!name || slashCommands.some((each) => each.name === name)) return undefined;
  const isClose = (command: SlashCommand) =>
    diffChars(name.toLowerCase(), command.name, { maxEditLength: MAX_TYPO_EDITS }) !== undefined;
  return { name, closest: slashCommands.find(isClose)?.name };
}

export function parseSlashCommand(
  text: string,
): { command: SlashCommand["command"]; argument?: string; problem?: string } | undefined {
  const [, name, argument] = COMMAND.exec(text.trim()) ?? [];
  const found = slashCommands.find((each) => each.name === name);
  if (!found) return undefined;
  if (found.command === "side" && !argument) {
    return { command: "side", problem: "Type a question after /side." };
  }
  if (found.argument || !argument) return { command: found.command, argument };
  const problem = `/${found.name} takes no text. Remove the text to run it, or the slash to send this to Codex.`;
  return { command: found.command, problem };
}
