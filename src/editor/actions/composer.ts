import path from "node:path";
import * as vscode from "vscode";
import type { Suggestion } from "../../messages/actions";
import { messageTooLong } from "../../messages/limits";
import { suggestFiles } from "../../session/search/suggestions";
import { storeImage } from "../../threads/composer/images";
import { setOptions } from "../../threads/operations";
import type { Thread } from "../../threads/thread";
import { attachPath, attachSelection, selectingEditor } from "../context/attachments";
import { underRealFolder } from "../shared/paths";
import { chooseOptions } from "../threads/options";
import type { Handlers } from "./handlers";

const MAX_RECALLED = 50;
/** How far back Up reads, so that it answers at once in any thread. */
const RECALL_ROWS = 300;
const MAX_SUGGESTED_SKILLS = 50;

/** By the start of any word in the name: `$i` in a shell line should not bring up every skill. */
async function suggestSkills(thread: Thread, query: string): Promise<Suggestion[]> {
  const skills = await thread.session.checkout.context.skills(thread.folders.slice(1));
  return skills
    .filter(({ name }) =>
      `-${name.toLowerCase().replaceAll(":", "-")}`.includes(`-${query.toLowerCase().replaceAll(":", "-")}`),
    )
    .slice(0, MAX_SUGGESTED_SKILLS)
    .map(({ name, description }) => ({ kind: "skill", label: name, detail: description, value: name }));
}

function suggestSpecial(query: string): Suggestion[] {
  const specials = [
    ["selection", "The selected text"],
    ["problems", "Errors and warnings"],
    ["diff", "Uncommitted changes"],
  ] as const;
  return specials
    .filter(([kind]) => kind.startsWith(query.toLowerCase()) && (kind !== "selection" || selectingEditor()))
    .map(([kind, detail]) => ({ kind, label: kind, detail, value: "" }));
}

function openFiles(): string[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs.toSorted((a, b) => Number(b.isActive) - Number(a.isActive)))
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === "file" ? underRealFolder(input.uri) : [],
    );
}

async function recall({ timeline, session }: Thread): Promise<string[]> {
  const typed = (rows: typeof timeline.transcript.rows) =>
    rows.flatMap((row) => (row.kind === "user" && row.text) || []);
  const own = typed(await timeline.loadUntil((rows) => rows.length >= RECALL_ROWS)).reverse();
  // A new thread has nothing of its own, so it offers what was said in those still open.
  const others = own.length
    ? []
    : session.threads.all.flatMap((other) => typed(other.timeline.transcript.rows)).reverse();
  return [...new Set([...own, ...others])].slice(0, MAX_RECALLED);
}

export const composerActions = {
  setDraft: ({ chat, thread }, { text, seen }) => thread.draft.setText(text, chat, seen),
  restoreDraft: ({ thread }, { text }) => thread.draft.restore(text, []),
  send: ({ chat, thread }, { text, seen, steer }) => {
    const tooLong = messageTooLong(text.length);
    if (tooLong) throw new Error(tooLong);
    const attachments = thread.draft.take(chat, seen);
    if (text.trim() || attachments.length) thread.inBackground(thread.courier.send(text, attachments, steer));
  },
  reply: async ({ thread }, { text, leavePlanMode }) => {
    if (leavePlanMode) await setOptions(thread, { plan: false });
    await thread.courier.send(text, [], true);
  },
  setOptions: chooseOptions,
  outbox: ({ thread: { courier } }, { id, action }) =>
    action === "send" ? courier.sendNow(id) : courier.discard(id),
  editQueued: ({ thread }, { id, edit }) => thread.courier.edit(id, edit),
  recall: ({ thread }) => recall(thread),

  suggest: async ({ thread }, { trigger, query }) =>
    trigger === "$"
      ? suggestSkills(thread, query)
      : [...suggestSpecial(query), ...(await suggestFiles(thread, query, openFiles()))],
  attach: async (target, { kind, path: given = "" }) => {
    if (kind === "selection") await attachSelection(target);
    else if (kind === "path") await attachPath(target, path.resolve(target.thread.session.folder, given));
    else if (kind === "uri") await attachPath(target, vscode.Uri.file(vscode.Uri.parse(given).path).fsPath);
    else target.thread.draft.attach({ kind, label: kind === "diff" ? "Git diff" : "Problems" });
  },
  attachImage: async ({ thread }, { name, base64 }) =>
    thread.draft.attach(await storeImage(thread.store, name, Buffer.from(base64, "base64"))),
  detach: ({ thread }, { id }) => thread.draft.detach(id),
} satisfies Partial<Handlers>;
