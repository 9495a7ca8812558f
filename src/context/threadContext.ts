import { realpath } from "node:fs/promises";
import path from "node:path";
import { errorMessage } from "../base/errors";
import { including, without } from "../base/lists";
import type { Store, StoredDocument } from "../base/store";
import type { Notification } from "../protocol/notifications";
import { garbledWarning } from "./decode";
import { inspect } from "./inspect";
import { isUnconfirmed, replay, upTo, withCompaction } from "./journal";
import { draftPlan } from "./plan";
import { rebase } from "./scope";
import type { Snapshot } from "./snapshot";
import { type Journal, journalFormat, type ThreadChoices, threadChoicesFormat } from "./stored";
import type {
  ContextAction,
  ContextPlan,
  Inspection,
  LinkQuestion,
  PlanOptions,
  ReadOptions,
  ThreadLoad,
} from "./types";
import type { Workspace } from "./workspace";

/** How many visited folders a thread keeps. Each is searched for an `AGENTS.md` before every turn. */
const MAX_VISITED = 500;

const documentsIn = (store: Store) => ({
  journal: store.document("context-journal", journalFormat),
  choices: store.document("context-choices", threadChoicesFormat),
});

/** Keeps one thread's knowledge current: read, plan, and commit once Codex has the message. */
export class ThreadContext {
  private readonly journal: StoredDocument<Journal>;
  private readonly choices: StoredDocument<ThreadChoices>;
  /** The id of the last message if it changed no context, so that `commit` can skip the journal. */
  private quietMessage: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    store: Store,
  ) {
    ({ journal: this.journal, choices: this.choices } = documentsIn(store));
  }

  read(options: ReadOptions = {}): Promise<Snapshot> {
    return this.workspace.snapshot(this.choices.read(), options);
  }

  linkQuestions(options: ReadOptions = {}): Promise<LinkQuestion[]> {
    return this.workspace.linkQuestions(this.choices.read(), options);
  }

  /**
   * Works out what a message must tell the model. That is journalled before it is sent, so that after a crash we
   * can still replace or withdraw what may have arrived.
   */
  async plan(snapshot: Snapshot, options: PlanOptions): Promise<ContextPlan> {
    const { messageId } = options;
    const known = replay(await this.journal.read());
    const { additionalContext, inputs, changes, warnings, garbled, told } = draftPlan(
      snapshot,
      options,
      known,
    );
    // The transcript warns when such a text is sent, and not again with every later message.
    for (const [id, label] of garbled) if (id in told) warnings.push(garbledWarning(label));
    const isNews = !known.started || Object.keys(told).length > 0;
    this.quietMessage = isNews ? undefined : messageId;
    await Promise.all([
      isNews && this.journal.updateOrKeep((journal) => [...journal, { type: "message", messageId, told }]),
      snapshot.newlyVisited.length > 0 && this.visit(snapshot.newlyVisited),
      this.flush(),
    ]);
    return { additionalContext, inputs, summary: { changes, warnings } };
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

  /**
   * Adds the `AGENTS.md` files of these files' folders and their parents to the context, except for files in
   * `node_modules`.
   */
  async touched(files: string[]): Promise<void> {
    const dirs = files
      .map((file) => path.dirname(path.resolve(this.workspace.options.folder, file)))
      .filter((dir) => !dir.split(path.sep).includes("node_modules"));
    if (dirs.length > 0) await this.visit(dirs);
  }

  async reverted(beforeTurnId: string): Promise<void> {
    await this.journal.updateOrKeep((journal) => upTo(journal, beforeTurnId, { inclusive: false }));
  }

  /** Copies the choices and the journal to a fork's store, up to and including `lastTurnId`. */
  async copyTo(store: Store, lastTurnId?: string): Promise<void> {
    const journal = await this.journal.read();
    const kept = lastTurnId ? upTo(journal, lastTurnId, { inclusive: true }) : journal;
    await Promise.all([documentsIn(store).journal.update(() => kept), this.copyChoicesTo(store)]);
  }

  /** Copies the pins and exclusions but not the journal, for a fresh thread whose model knows nothing yet. */
  async copyChoicesTo(store: Store): Promise<void> {
    const choices = await this.choices.read();
    await documentsIn(store).choices.update(() => choices);
  }

  async pin(file: string): Promise<void> {
    const [{ root }] = await this.workspace.scopes();
    const id = rebase([root], file);
    await this.choices.update((choices) => ({
      ...choices,
      pinned: including(choices.pinned, id),
      excluded: without(choices.excluded, id),
    }));
  }

  /** Shows what the next message would send. Pass `loaded` if the thread cannot be reloaded before then. */
  async inspect(snapshot: Snapshot, loaded: ThreadLoad = snapshot.load): Promise<Inspection> {
    const [known, offers] = await Promise.all([
      this.journal.read().then(replay),
      this.workspace.offers(snapshot),
    ]);
    return inspect(snapshot, offers, draftPlan(snapshot, { loaded, delivery: "turn" }, known), known);
  }

  async act(id: string, action: ContextAction | "deny"): Promise<void> {
    const folder = this.workspace.choices;
    switch (action) {
      case "excludeForThread":
        return edit(this.choices, "excluded", including, id);
      case "excludeForFolder":
        return edit(folder, "excluded", including, id);
      case "include":
        await edit(this.choices, "excluded", without, id);
        return edit(folder, "excluded", without, id);
      case "unpin":
        return edit(this.choices, "pinned", without, id);
      case "add":
        return edit(folder, "added", including, id);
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

  private async visit(dirs: string[]): Promise<void> {
    await this.choices.updateOrKeep((choices) => ({
      ...choices,
      visited: [...new Set([...choices.visited, ...dirs].reverse())].slice(0, MAX_VISITED).reverse(),
    }));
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
