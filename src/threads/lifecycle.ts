import { cp } from "node:fs/promises";
import path from "node:path";
import { errorCode, errorMessage } from "../base/errors";
import { projectHistory } from "../context";
import type { Row } from "../messages/rows";
import { plural } from "../messages/words";
import type { Connection } from "../server/connection";
import { newThreadKey } from "../session/openThreads";
import { copyAttachments } from "./composer/images";
import { isUnknownThread } from "./loading/loader";
import type { Thread } from "./thread";
import { isLegacy } from "./transcript/pager";
import { TurnNotes } from "./transcript/turnNotes";

async function stored(thread: Thread): Promise<{ connection: Connection; threadId: string }> {
  const { threadId, started } = thread.record.value;
  if (!threadId || !started) throw new Error("This thread has no messages yet. Send one first.");
  return { connection: (await thread.session.server.connect()).connection, threadId };
}

export async function requireIdle(thread: Thread): Promise<void> {
  if (thread.turns.running || (await thread.turns.anythingRunning())) {
    throw new Error("Codex is still working in this thread. Stop the turn and its commands first.");
  }
}

export async function rename(thread: Thread, name: string): Promise<void> {
  const { connection, threadId } = await stored(thread);
  await connection.request("thread/name/set", { threadId, name });
  thread.name = name;
  thread.changed();
}

export async function archive(thread: Thread): Promise<void> {
  const { connection, threadId } = await stored(thread);
  await requireIdle(thread);
  await thread.courier.exclusively(async () => {
    await connection.request("thread/archive", { threadId });
    thread.loader.current = undefined;
    thread.unavailable = { cause: "archived", detail: "Restore it to carry on." };
  });
  thread.session.threads.markRead(thread.key);
  thread.changed();
}

export async function restore(thread: Thread): Promise<void> {
  const { connection, threadId } = await stored(thread);
  await connection.request("thread/unarchive", { threadId });
  if (thread.watchers) await thread.readiness.reconnect();
}

/** Deletes Codex's thread and all that we keep for it. `leave` is called once Codex has agreed. */
export async function remove(thread: Thread, leave?: () => Promise<void>): Promise<void> {
  const { session, key } = thread;
  if (thread.record.value.started) {
    const { connection, threadId } = await stored(thread);
    await connection.request("thread/delete", { threadId }).catch((error: unknown) => {
      if (errorMessage(error).includes("forked history")) {
        throw new Error(
          "A fork of this thread builds on its messages. Delete the fork first, or archive this thread.",
        );
      }
      if (!isUnknownThread(error)) throw error;
    });
    thread.loader.current = undefined;
  }
  await leave?.();
  await session.threads.close(thread);
  session.threads.markRead(key);
  await Promise.all([thread.store.delete(), session.listAsDraft(key, false)]);
}

/** Returns the key of a copy that ends with the given turn, or with the last. */
export async function fork(thread: Thread, lastTurnId?: string): Promise<string> {
  const { connection, threadId } = await stored(thread);
  const { session } = thread;
  const { params } = await thread.loader.wish(connection, (await thread.readContext()).load);
  // Without it, the copy falls back on the config's model.
  const model =
    thread.modelChoice.model ?? (thread.loader.current?.reply ?? thread.timeline.info)?.model ?? undefined;
  const { id } = (
    await connection.request("thread/fork", { threadId, ...params, model, lastTurnId, excludeTurns: true })
  ).thread;
  await connection.request("thread/name/set", {
    threadId: id,
    name: `${thread.title.replace(/ \(fork\)$/, "")} (fork)`.trim(),
  });
  // The copy is opened like any other thread, with what is current by then.
  await connection.request("thread/unsubscribe", { threadId: id });

  const store = session.store.thread(id);
  const record = await session.store.threadRecord(id);
  await Promise.all([
    record.update(() => ({ ...thread.record.value, threadId: id, window: undefined })),
    thread.context.copyTo(store, lastTurnId),
    thread.changes.copyTo(store, lastTurnId),
    thread.timeline.save(),
  ]);
  const filter = (file: string) => !path.extname(file) || file.endsWith(".json");
  await cp(thread.timeline.notes.store.dir, new TurnNotes(store).store.dir, {
    recursive: true,
    filter,
  }).catch((error: unknown) => {
    if (errorCode(error) !== "ENOENT") throw error;
  });
  if (thread.unavailable) await session.threads.use(id, (copy) => copyUnsent(thread, copy));
  return id;
}

/** The draft, and with it the messages that a closed thread will never send. */
async function copyUnsent(from: Thread, to: Thread): Promise<void> {
  const unsent = [...(from.unavailable ? from.courier.outbox.messages : []), from.draft];
  for (const { text, attachments } of unsent.toReversed()) {
    to.draft.restore(text, await copyAttachments(attachments, to.store));
  }
}

export async function requireRewindable(thread: Thread): Promise<void> {
  await requireIdle(thread);
  if (thread.unavailable) throw new Error(thread.unavailable.detail);
  if (thread.timeline.info && isLegacy(thread.timeline.info)) {
    throw new Error(
      "This thread comes from an older Codex and cannot be rewound. Fork it from the turn before.",
    );
  }
}

/** Drops a turn and all after it from the conversation. Files are another matter. */
export function rewind(thread: Thread, turnId: string): Promise<void> {
  return thread.courier.exclusively(async () => {
    await requireRewindable(thread);
    const { link, threadId } = await thread.load((await thread.readContext()).load);
    await link.connection.request("thread/revert", { threadId, beforeTurnId: turnId });
    thread.window = undefined;
    await Promise.all([
      thread.context.reverted(turnId),
      thread.changes.rewound(turnId),
      thread.timeline.refresh(),
    ]);
    thread.readiness.refreshSoon();
  });
}

const PROJECTED_MESSAGES = 100;

/** Returns the key of a new thread whose first message will carry the recent conversation. */
export async function continueFresh(thread: Thread): Promise<string> {
  const spoken = (rows: readonly Row[]) =>
    rows.flatMap((row) =>
      row.kind === "user" || row.kind === "agent" || row.kind === "plan" || row.kind === "review"
        ? { role: row.kind === "user" ? ("user" as const) : ("assistant" as const), text: row.text }
        : [],
    );
  // A thread that Codex has lost can no longer be read, and what is on screen has to do.
  const rows = await thread.timeline
    .loadUntil((loaded) => spoken(loaded).length >= PROJECTED_MESSAGES)
    .catch(() => thread.timeline.transcript.rows);
  const { text, kept } = projectHistory(spoken(rows));

  const key = newThreadKey();
  await thread.session.threads.use(key, async (fresh) => {
    const { options, otherFolders, usedPlanMode } = thread.record.value;
    await fresh.record.update(() => ({ options, otherFolders, usedPlanMode }));
    await thread.context.copyChoicesTo(fresh.store);
    await copyUnsent(thread, fresh);
    if (kept) {
      fresh.draft.attach({
        kind: "conversation",
        label: `Last ${plural(kept, "message")} of “${thread.title}”`,
        text,
      });
    }
  });
  return key;
}
