import type { Notification } from "../../protocol/notifications";
import type { Note } from "./journal";

export const warningNote = (text: string): Note => ({ kind: "note", icon: "warning", text });

/** What a notification has to tell the user beside the turn's items. */
export function asideOf({ method, params }: Notification): Note | undefined {
  switch (method) {
    case "model/rerouted":
      return warningNote(`${params.toModel} answered in place of ${params.fromModel}.`);
    case "warning":
    case "guardianWarning":
      return warningNote(params.message);
    default:
      return undefined;
  }
}
