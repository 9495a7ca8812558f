import type { Cached } from "../../base/cached";
import type { ThreadChanges } from "../../changes";
import type { Checkout } from "../../checkout/checkout";
import { projectHistory, type ThreadContext } from "../../context";
import type { ThreadOptions } from "../../messages/options";
import type { Row } from "../../messages/rows";
import { plural } from "../../messages/words";
import type { Attachment } from "../composer/attachment";
import { Draft } from "../composer/draft";
import { copyAttachments } from "../composer/images";
import type { Outbox } from "../composer/outbox";
import type { Identity } from "../identity";
import type { ContextReader } from "../loading/contextReader";
import type { Loader } from "../loading/loader";
import { planLoad } from "../loading/plan";
import type { Placement, ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";
import { newThreadKey, type ThreadRecord } from "../store";
import type { Timeline } from "../transcript/timeline";
import type { TurnNotes } from "../transcript/turnNotes";

const CARRIED_MESSAGES = 100;

interface Needs extends Pick<ThreadServices, "server" | "store" | "folder" | "tasks"> {
  record: Cached<ThreadRecord>;
  checkout: Pick<Checkout, "config" | "worktree">;
  placement: Pick<Placement, "share">;
  identity: Identity;
  settings: ThreadSettings;
  loader: Pick<Loader, "loaded" | "unavailable">;
  context: ThreadContext;
  contextReader: ContextReader;
  changes: Pick<ThreadChanges, "shareWith">;
  timeline: Timeline;
  notes: TurnNotes;
  draft: Draft;
  outbox: Outbox;
}

/** Makes new threads from this one. Each method returns the new thread's key, and leaves this thread as it is. */
export class Copies {
  constructor(private readonly needs: Needs) {}

  /** The copy ends with the given turn, or with the last. */
  async fork(lastTurnId?: string): Promise<string> {
    const { store, record, context, changes, timeline, notes, loader } = this.needs;
    const threadId = await this.forkInCodex(lastTurnId);
    await this.needs.placement.share(threadId);
    const to = store.thread(threadId);
    await Promise.all([
      (await store.threadRecord(threadId)).update(() => ({ ...record.value, threadId, window: undefined })),
      context.copyTo(to, lastTurnId),
      changes.shareWith(threadId, lastTurnId),
      timeline.save().then(() => notes.copyTo(to)),
    ]);
    if (loader.unavailable) await this.copyUnsent(threadId);
    return threadId;
  }

  /** The new thread's first message will carry the recent conversation as an attachment. */
  async continueFresh(): Promise<string> {
    const { timeline, folder } = this.needs;
    // A thread that Codex has lost can no longer be read, and what is on screen has to do.
    const rows = await timeline
      .loadUntil((loaded) => spoken(loaded).length >= CARRIED_MESSAGES)
      .catch(() => timeline.transcript.rows);
    const { text, kept } = projectHistory(spoken(rows));
    const label = `Last ${plural(kept, "message")} of “${timeline.title}”`;

    const key = await this.sibling();
    const draft = await this.copyUnsent(key, kept ? { kind: "conversation", label, text } : undefined);
    await folder.listAsDraft(key, !draft.empty);
    return key;
  }

  /** An empty thread with this one's options, folders and pins. */
  async sibling(change: ThreadOptions = {}): Promise<string> {
    const { store, record, settings, context } = this.needs;
    const key = newThreadKey();
    const { otherFolders, usedPlanMode } = record.value;
    const options = { ...settings.handedOn, ...change };
    await (await store.threadRecord(key)).update(() => ({ options, otherFolders, usedPlanMode }));
    await Promise.all([context.copyChoicesTo(store.thread(key)), this.needs.placement.share(key)]);
    return key;
  }

  private async forkInCodex(lastTurnId: string | undefined): Promise<string> {
    const { identity, server, settings, checkout, contextReader, loader, timeline } = this.needs;
    const threadId = identity.requireStarted();
    await checkout.worktree?.present();
    const { load } = await contextReader.read();
    const { connection } = await server.connect();
    const { params } = planLoad(settings, await checkout.config.recent(connection), load);
    // Unless it is named, the copy gets the config's model.
    const model = settings.modelChoice.model ?? (loader.loaded?.reply ?? timeline.info)?.model ?? undefined;
    const request = { threadId, ...params, model, lastTurnId, excludeTurns: true } as const;
    const { id } = (await connection.request("thread/fork", request)).thread;
    const name = `${timeline.title.replace(/ \(fork\)$/, "")} (fork)`.trim();
    await connection.request("thread/name/set", { threadId: id, name });
    // The copy is later opened like any other thread, with the settings and context of that time.
    await connection.request("thread/unsubscribe", { threadId: id });
    return id;
  }

  /** Writes the new thread's draft: this one's draft, after the messages that an unavailable thread will never send. */
  private async copyUnsent(key: string, extra?: Omit<Attachment, "id">): Promise<Draft> {
    const { store, loader, outbox, draft, tasks } = this.needs;
    const to = store.thread(key);
    const copy = new Draft(to, outbox, tasks);
    for (const { text, attachments } of [
      ...(loader.unavailable ? outbox.messages : []),
      draft,
    ].toReversed()) {
      copy.restore(text, await copyAttachments(attachments, to));
    }
    if (extra) copy.attach(extra);
    await copy.flush();
    if (copy.unstored) {
      throw new Error("The new thread's draft could not be stored. This thread still has it all.");
    }
    return copy;
  }
}

const spoken = (rows: readonly Row[]) =>
  rows.flatMap((row) =>
    row.kind === "user" || row.kind === "agent" || row.kind === "plan" || row.kind === "review"
      ? { role: row.kind === "user" ? ("user" as const) : ("assistant" as const), text: row.text }
      : [],
  );
