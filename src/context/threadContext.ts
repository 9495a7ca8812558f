import { realpath } from "node:fs/promises";
import path from "node:path";
import { errorMessage } from "../base/errors";
import { including, without } from "../base/lists";
import type { Store, StoredDocument } from "../base/store";
import type { Notification } from "../protocol/notifications";
import { garbledWarning } from "./decode";
import type { Source } from "./files/sources";
import { inspect } from "./inspect";
import { isUnconfirmed, type Knowledge, replay, upTo, withCompaction } from "./journal";
import { draftPlan } from "./plan";
import type { PlanDraft } from "./planDraft";
import { rebase } from "./scope";
import type { Snapshot } from "./snapshot";
import { type Journal, journalFormat, type ThreadChoices, threadChoicesFormat } from "./stored";
import { Trail, withNamedAsIn } from "./trail";
import type {
  ContextAction,
  ContextPlan,
  Inspection,
  LinkQuestion,
  PlanOptions,
  ReadOptions,
  ThreadLoad,
  UpdateOptions,
} from "./types";
import { Typing } from "./typing";
import type { Workspace } from "./workspace";

const documentsIn = (store: Store) => ({
  journal: store.document("context-journal", journalFormat),
  choices: store.document("context-choices", threadChoicesFormat),
});

/** Keeps one thread's knowledge current: read, plan, and commit once Codex has the message. */
export class ThreadContext {
  private readonly journal: StoredDocument<Journal>;
  private readonly choices: StoredDocument<ThreadChoices>;
  private readonly trail: Trail;
  /** The id of the last message if it changed no context, so that `commit` can skip the journal. */
  private quietMessage: string | undefined;
  /** What the last message was read with. Its turn goes on with the same folders and limit. */
  private turnOptions: ReadOptions | undefined;
  private typing = new Typing();
  private lastSources: Source[] = [];

  constructor(
    private readonly workspace: Workspace,
    store: Store,
  ) {
    ({ journal: this.journal, choices: this.choices } = documentsIn(store));
    this.trail = new Trail(this.choices, workspace.options.folder);
  }

  async read(options: ReadOptions = {}): Promise<Snapshot> {
    if (options.forMessage || !this.turnOptions) this.turnOptions = options;
    const snapshot = await this.workspace.snapshot(this.choices.read(), options);
    this.lastSources = snapshot.sources;
    return snapshot;
  }

  /** Reads for a running turn, at the start or the end of a tool call. `changed` may be more files than are stored. */
  readInTurn({ isNewCall, changed }: { isNewCall: boolean; changed: string[] }): Promise<Snapshot> {
    const { otherFolders, contextWindow, withoutBundledSkills } = this.turnOptions ?? {};
    const unsaved = this.typing.textsToSend(this.workspace.options.unsavedTexts(), isNewCall);
    return this.read({
      otherFolders,
      contextWindow,
      withoutBundledSkills,
      attachedPaths: this.trail.own(changed),
      inTurn: { unsaved },
    });
  }

  /** Whether the last snapshot had the file with this real path. */
  reads(file: string): boolean {
    return this.lastSources.some(({ real }) => real === file);
  }

  linkQuestions(options: ReadOptions = {}): Promise<LinkQuestion[]> {
    return this.workspace.linkQuestions(this.choices.read(), options);
  }

  /** Works out what a message must tell the model. */
  async plan(snapshot: Snapshot, options: PlanOptions): Promise<ContextPlan> {
    const known = replay(await this.journal.read(), options.ahead);
    const draft = draftPlan(snapshot, options, known);
    this.typing = new Typing(snapshot.around.unsaved);
    const [plan] = await Promise.all([
      this.record(draft, options.messageId, known),
      this.trail.keep(snapshot),
    ]);
    return plan;
  }

  /** Like `plan`, for a running turn. Undefined if there is nothing to tell it. */
  async planUpdate(snapshot: Snapshot, options: UpdateOptions): Promise<ContextPlan | undefined> {
    const { messageId, loaded, ahead, remark } = options;
    const known = replay(await this.journal.read(), ahead);
    const draft = draftPlan(snapshot, { loaded, delivery: "update" }, known);
    if (draft.tokens === 0 && !remark) return undefined;
    // Codex skips an entry whose value is unchanged, so the id makes each remark differ from the last.
    const heading = `Update ${messageId}, from the user's editor.`;
    if (remark) draft.notify({ group: "note", name: "edits", heading, text: remark });
    const [plan] = await Promise.all([this.record(draft, messageId, known), this.trail.keep(snapshot)]);
    return plan;
  }

  /**
   * Records that Codex has received the message. It does nothing a second time, or if the message changed no
   * context.
   */
  async commit(messageId: string, turnId: string): Promise<void> {
    if (messageId === this.quietMessage) return;
    await this.journal.updateOrKeep((journal) => {
      const index = journal.findLastIndex((event) => isUnconfirmed(event, messageId));
      return journal.map((event, at) => (at === index ? { ...event, turnId } : event));
    });
  }

  /** Tries again to store what a full disk has refused. */
  async flush(): Promise<void> {
    await Promise.all([this.journal.flush(), this.choices.flush(), this.workspace.choices.flush()]);
  }

  async observe({ method, params }: Notification): Promise<void> {
    if (method !== "item/completed") return;
    const { item, turnId } = params;
    try {
      if (item.type === "contextCompaction") {
        await this.journal.updateOrKeep((journal) => withCompaction(journal, turnId));
      }
      if (item.type === "fileChange" && item.status === "completed") {
        await this.touched(
          item.changes.flatMap((change) => [change.path, change.kind.move_path ?? []].flat()),
        );
      }
    } catch (error) {
      this.workspace.options.log.warn(`The thread's context could not be stored: ${errorMessage(error)}`);
    }
  }

  /** Brings the rules for these files and folders into the context, with the `AGENTS.md` files above them. */
  touched(files: string[], folders?: string[]): Promise<void> {
    return this.trail.add(files, folders);
  }

  async reverted(beforeTurnId: string): Promise<void> {
    await this.journal.updateOrKeep((journal) => upTo(journal, beforeTurnId, { inclusive: false }));
    const known = replay(await this.journal.read());
    await this.choices.updateOrKeep((choices) => withNamedAsIn(known, choices));
  }

  /** Copies the choices and the journal to a fork's store, up to and including `lastTurnId`. */
  async copyTo(store: Store, lastTurnId?: string): Promise<void> {
    const journal = await this.journal.read();
    const kept = lastTurnId ? upTo(journal, lastTurnId, { inclusive: true }) : journal;
    await Promise.all([documentsIn(store).journal.update(() => kept), this.copyChoicesTo(store, kept)]);
  }

  /** Copies the pins and exclusions but not the journal, for a fresh thread whose model knows nothing yet. */
  async copyChoicesTo(store: Store, journal: Journal = []): Promise<void> {
    const choices = withNamedAsIn(replay(journal), await this.choices.read());
    await documentsIn(store).choices.update(() => choices);
  }

  async pin(file: string): Promise<void> {
    const [{ root }] = await this.workspace.scopes();
    const id = this.workspace.options.copies.own(rebase([root], file));
    await this.choices.update((choices) => ({
      ...choices,
      pinned: including(choices.pinned, id),
      excluded: without(choices.excluded, id),
    }));
  }

  /** Shows what the next message would send. Pass `loaded` if the thread cannot be reloaded before then. */
  async inspect(snapshot: Snapshot, loaded: ThreadLoad = snapshot.load): Promise<Inspection> {
    const [known, offers] = await Promise.all([
      this.journal.read().then((journal) => replay(journal)),
      this.workspace.offers(snapshot),
    ]);
    return inspect(snapshot, offers, draftPlan(snapshot, { loaded, delivery: "turn" }, known), known);
  }

  async act(id: string, action: ContextAction | "deny"): Promise<void> {
    const folder = this.workspace.choices;
    const original = this.workspace.options.copies.inFolder(id);
    switch (action) {
      case "excludeForThread":
        return edit(this.choices, "excluded", including, id);
      case "excludeForFolder":
        return edit(folder, "excluded", including, original);
      case "include":
        await edit(this.choices, "excluded", without, id);
        return edit(folder, "excluded", without, original);
      case "unpin":
        return edit(this.choices, "pinned", without, id);
      case "add":
        return edit(folder, "added", including, original);
      case "allow":
        // The link's target is stored, not the link, so the user is asked again if it comes to point elsewhere.
        return edit(
          folder,
          "allowed",
          including,
          path.basename(id) === "SKILL.md" ? path.dirname(id) : await realpath(id),
        );
      case "deny":
        return edit(folder, "denied", including, await realpath(id));
    }
  }

  /** A plan is journalled before it is sent, so that after a crash we can replace or withdraw what may have arrived. */
  private async record(draft: PlanDraft, messageId: string, known: Knowledge): Promise<ContextPlan> {
    const { additionalContext, inputs, changes, warnings, garbled, told } = draft;
    // The transcript warns when such a text is sent, and not again with every later message.
    for (const [id, label] of garbled) if (id in told) warnings.push(garbledWarning(label));
    const isNews = !known.started || Object.keys(told).length > 0;
    this.quietMessage = isNews ? undefined : messageId;
    await Promise.all([
      isNews && this.journal.updateOrKeep((journal) => [...journal, { type: "message", messageId, told }]),
      this.flush(),
    ]);
    return { additionalContext, inputs, summary: { changes, warnings } };
  }
}

async function edit<List extends string, Choices extends Record<List, string[]>>(
  document: StoredDocument<Choices>,
  list: List,
  change: (items: string[], item: string) => string[],
  item: string,
): Promise<void> {
  await document.updateOrKeep((choices) => ({ ...choices, [list]: change(choices[list], item) }));
}
