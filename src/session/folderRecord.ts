import * as z from "zod";
import { Cached } from "../base/cached";
import { including, omit, without } from "../base/lists";
import { firstFormat, type Store } from "../base/store";
import type { FolderDefaults, ModelChoice } from "../threads";

const MAX_DISMISSED_NOTICES = 20;

const work = z.object({ window: z.string(), waiting: z.boolean() });

const folderSchema = z.object({
  /** The key of the side bar's thread. */
  current: z.string().optional(),
  /** The user has sent a message here, and so has let Codex trust the folder. */
  used: z.boolean().optional(),
  /** The user has accepted that the folder's own Codex config gives full access. */
  acceptsFullAccess: z.boolean().optional(),
  /** The last choices, which new threads start with. */
  model: z.string().optional(),
  effort: z.string().optional(),
  /** Keys of threads that hold something typed but have no turn, and so are unknown to Codex. */
  drafts: z.array(z.string()).default([]),
  unread: z.array(z.string()).default([]),
  /** Those of the unread whose turn failed or was cut off. */
  unfinished: z.array(z.string()).default([]),
  /** The threads that run or wait for the user, each with the id of its window. */
  working: z.record(z.string(), work).default({}),
  dismissedNotices: z.array(z.string()).default([]),
});
type Values = z.infer<typeof folderSchema>;

export const readFolderValues = (store: Store) =>
  Cached.open(store.document("folder", firstFormat(folderSchema)));

/** What we remember about a workspace folder. A change shows in `value` at once, and resolves when it is stored. */
export class FolderRecord implements FolderDefaults {
  constructor(
    private readonly values: Cached<Values>,
    private readonly changed: () => void,
  ) {}

  get value(): Values {
    return this.values.value;
  }

  setCurrent(key: string | undefined): Promise<void> {
    return this.update(() => ({ current: key }));
  }

  async markUsed(): Promise<void> {
    if (!this.value.used) await this.update(() => ({ used: true }));
  }

  acceptFullAccess(): Promise<void> {
    return this.update(() => ({ acceptsFullAccess: true }));
  }

  setModel(choice: ModelChoice): Promise<void> {
    return this.update(() => choice);
  }

  async listAsDraft(key: string, listed: boolean): Promise<void> {
    if (this.value.drafts.includes(key) === listed) return;
    await this.update(({ drafts }) => ({ drafts: (listed ? including : without)(drafts, key) }));
  }

  markUnread(key: string, finished: boolean): Promise<void> {
    return this.update(({ unread, unfinished }) => ({
      unread: including(unread, key),
      unfinished: (finished ? without : including)(unfinished, key),
    }));
  }

  markRead(key: string): Promise<void> {
    return this.update(({ unread, unfinished }) => ({
      unread: without(unread, key),
      unfinished: without(unfinished, key),
    }));
  }

  markWorking(key: string, entry: z.infer<typeof work>): Promise<void> {
    return this.update(({ working }) => ({ working: { ...working, [key]: entry } }));
  }

  markIdle(key: string): Promise<void> {
    return this.update(({ working }) => ({ working: omit(working, key) }));
  }

  /** The window has died in mid-work. Does nothing if another has noticed that first, or taken the thread up. */
  markAbandoned(key: string, window: string): Promise<void> {
    return this.update((values) => {
      if (values.working[key]?.window !== window) return {};
      const [unread, unfinished] = [including(values.unread, key), including(values.unfinished, key)];
      return { working: omit(values.working, key), unread, unfinished };
    });
  }

  dismissNotice(text: string): Promise<void> {
    return this.update(({ dismissedNotices }) => ({
      dismissedNotices: [...dismissedNotices, text].slice(-MAX_DISMISSED_NOTICES),
    }));
  }

  /** Takes in what another window has stored. */
  async refresh(): Promise<void> {
    if (await this.values.refresh()) this.changed();
  }

  flush(): Promise<void> {
    return this.values.flush();
  }

  private async update(change: (values: Values) => Partial<Values>): Promise<void> {
    const stored = this.values.update(change);
    this.changed();
    await stored;
  }
}
