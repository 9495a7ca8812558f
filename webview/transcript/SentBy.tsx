import type { Trigger } from "../../src/messages/triggers";
import { Note } from "../controls/Note";

export const triggerIcons: Record<Trigger["kind"], string> = {
  check: "beaker",
  goal: "target",
  limit: "dashboard",
  command: "bell",
  later: "watch",
  thread: "comment-discussion",
  schedule: "calendar",
};

/** Says what has sent a message that the user did not send just then. */
export function SentBy({ trigger: { kind, label } }: { trigger: Trigger }) {
  return (
    <div class="sent-by">
      <Note icon={triggerIcons[kind]}>{label}</Note>
    </div>
  );
}
