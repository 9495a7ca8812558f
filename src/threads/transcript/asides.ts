import { capitalize } from "../../messages/words";
import type { HookRun } from "../../protocol/hooks";
import type { Notification } from "../../protocol/notifications";
import { isOurRun } from "../../server/hooks/config";
import { clipNote } from "./itemRows";
import type { Note } from "./journal";

export const warningNote = (text: string): Note => ({ kind: "note", icon: "warning", text: clipNote(text) });

const hookOutcomes = new Map([
  ["failed", "failed"],
  ["blocked", "objected"],
  ["stopped", "stopped the turn"],
]);

/** Undefined if the hook succeeded with no message for the user. Its `context` entries are for the model. */
export function describeHookRun({ eventName, status, sourcePath, entries }: HookRun): string | undefined {
  const said = entries.flatMap(({ kind, text }) => (kind === "context" ? [] : text.trim())).join("\n");
  const outcome = hookOutcomes.get(status) ?? (said && "says");
  if (!outcome) return undefined;
  return `A ${capitalize(eventName)} hook ${outcome}${said ? `: ${said}` : ""} (${sourcePath})`;
}

/** The warning to show in the transcript for a notification that has no item. */
export function asideOf({ method, params }: Notification): Note | undefined {
  switch (method) {
    case "model/rerouted":
      return warningNote(`${params.toModel} answered in place of ${params.fromModel}.`);
    case "warning":
    case "guardianWarning":
      return warningNote(params.message);
    case "hook/completed": {
      const text = isOurRun(params.run) ? undefined : describeHookRun(params.run);
      return text ? warningNote(text) : undefined;
    }
    default:
      return undefined;
  }
}
