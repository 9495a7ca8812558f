import { effect, signal } from "@preact/signals";
import { messageTooLong } from "../../src/messages/limits";
import { act, attempt } from "../host";
import { failure, scrollTarget, view } from "../state";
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

const attaching = new Set<Promise<{ failed: boolean }>>();

/** A message waits for its attachments, which take a moment to reach the host. */
export function whileAttaching(work: Promise<{ failed: boolean }>): void {
  attaching.add(work);
  void work.finally(() => attaching.delete(work));
}

export async function submit(steer: boolean): Promise<void> {
  const key = view.key.value;
  const lostOne = attaching.size > 0 && (await Promise.all(attaching)).some(({ failed }) => failed);
  if (lostOne || view.key.value !== key) return;

  const text = draft.value;
  const command = parseSlashCommand(text);
  failure.value = command?.problem ?? messageTooLong(text.length);
  if (failure.value || (!text.trim() && !view.attachments.value.length) || (view.closure.value && !command)) {
    return;
  }

  if (command) setDraft("");
  else [draft.value, scrollTarget.value] = ["", { to: "end" }];
  const { failed } = await (command ? attempt("command", command) : attempt("send", { text, steer }));
  if (failed && view.key.value === key) setDraft([text, draft.value].filter(Boolean).join("\n"));
}
