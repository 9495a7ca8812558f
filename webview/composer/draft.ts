import { effect, signal } from "@preact/signals";
import { createRef } from "preact";
import type { PanelCommand } from "../../src/messages/actions";
import { withInsertions } from "../../src/messages/draft";
import { messageTooLong } from "../../src/messages/limits";
import { act, ask, attempt } from "../host";
import { failure, scrollTarget, view } from "../state";
import { parseSlashCommand, type UnknownCommand, unknownCommand } from "./slashCommands";

/** The panel holds the text while the user types, and the host stores each change. */
export const draft = signal("");
export const composerInput = createRef<HTMLTextAreaElement>();
/** Set while the user is asked whether a message that looks like a command is meant for Codex. */
export const doubt = signal<UnknownCommand & { steer: boolean }>();

let revision: number | undefined;
/** How many of the host's insertions the text includes. */
let seen = 0;

effect(() => {
  const news = view.draft.value;
  if (news.revision !== revision) [draft.value, revision, seen] = [news.text, news.revision, news.seen];
  const fresh = news.insertions.slice(seen - news.seen);
  seen += fresh.length;
  if (fresh.length) replaceKeepingCaret(withInsertions(draft.peek(), fresh));
});

draft.subscribe(() => (doubt.value = undefined));

/** Sets a text that has grown at its start, and shifts the caret to match, since the user may be typing. */
function replaceKeepingCaret(text: string): void {
  const input = composerInput.current;
  const grown = text.length - draft.peek().length;
  if (input?.value === draft.peek()) {
    const { selectionStart, selectionEnd } = input;
    input.value = text;
    input.setSelectionRange(selectionStart + grown, selectionEnd + grown);
  }
  draft.value = text;
}

export function setDraft(text: string): void {
  draft.value = text;
  act("setDraft", { text, seen });
}

const awaited = new Set<Promise<{ failed: boolean }>>();

/** Makes `submit` wait for an attachment or a move that is still under way, and send nothing if that fails. */
export function beforeSending(work: Promise<{ failed: boolean }>): void {
  awaited.add(work);
  void work.finally(() => awaited.delete(work));
}

/** A command leaves the attachments in the draft, and an Enter this soon after it is not meant to send them. */
const SECOND_ENTER_MS = 700;
let commandAt = -Infinity;

function runCommand(command: PanelCommand | "side", argument: string | undefined) {
  commandAt = performance.now();
  return command === "side"
    ? attempt("askSide", { question: argument ?? "" })
    : attempt("command", { command, argument });
}

const postponing = new Set<string>();

/** The text stays in the composer until its message is stored, since the host may first have to ask for a time. */
async function sendLater(typed: string, key: string, editorChip: string | undefined): Promise<void> {
  if (postponing.has(key)) return;
  postponing.add(key);
  const stored = await ask("later", { typed, editorChip });
  postponing.delete(key);
  if (stored && view.key.value === key) setDraft(draft.value.replace(typed, ""));
}

/** Runs the draft as a command, or sends it. `asItIs` sends one that only looks like a command. */
export async function submit(steer: boolean, asItIs = false): Promise<void> {
  const [key, editorChip] = [view.key.value, view.editorChip.value?.id];
  const lostOne = awaited.size > 0 && (await Promise.all(awaited)).some(({ failed }) => failed);
  if (lostOne || view.key.value !== key) return;

  const text = draft.value;
  if (!text && performance.now() - commandAt < SECOND_ENTER_MS) {
    // The key may be held down.
    commandAt = performance.now();
    return;
  }
  const command = parseSlashCommand(text);
  const unknown = asItIs ? undefined : unknownCommand(text);
  doubt.value = unknown && { ...unknown, steer };
  failure.value = command?.problem ?? messageTooLong(text.length);
  const empty = !text.trim() && !view.attachments.value.length;
  if (unknown || failure.value || empty || (view.unavailable.value && !command)) return;

  if (command?.command === "later") return sendLater(text, key, editorChip);
  if (command) setDraft("");
  else [draft.value, scrollTarget.value] = ["", { to: "end" }];
  const { failed } = await (command
    ? runCommand(command.command, command.argument)
    : attempt("send", { text, seen, steer, editorChip }));
  if (!failed) return;
  if (view.key.value === key) setDraft([text, draft.value].filter(Boolean).join("\n"));
  // A message that was refused is still in the host's draft, but a command is not.
  else if (command) act("restoreDraft", { text }, key);
}
