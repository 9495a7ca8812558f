import { effect, signal } from "@preact/signals";
import { messageTooLong } from "../../src/messages/limits";
import { act, ask } from "../host";
import { failure, view } from "../state";
import { scrollTarget } from "../transcript/useScroll";
import { parseSlashCommand } from "./slashCommands";

/** The panel holds the text while the user types, and the host stores each change. */
export const draft = signal("");

effect(() => {
  draft.value = view.draft.value.text;
});

export function setDraft(text: string): void {
  draft.value = text;
  act("setDraft", { text });
}

export async function submit(steer: boolean): Promise<void> {
  const [text, key] = [draft.value, view.key.value];
  failure.value = messageTooLong(text.length);
  if (failure.value || (!text.trim() && !view.attachments.value.length)) return;

  const command = parseSlashCommand(text);
  if (command) {
    setDraft("");
    await ask("command", command);
  } else if (view.closure.value) {
    return;
  } else {
    draft.value = "";
    scrollTarget.value = { to: "end" };
    await ask("send", { text, steer });
  }
  if (failure.peek() && view.key.value === key) setDraft([text, draft.value].filter(Boolean).join("\n"));
}
