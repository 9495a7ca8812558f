import * as z from "zod";
import type { Store, StoredDocument } from "../../../base/store";

const mergeRecord = z.object({
  uri: z.string(),
  /** `saved`, `text` and `timeMs` are the fields of `Base`. */
  saved: z.string(),
  text: z.string(),
  timeMs: z.number(),
  /** Hashes: of the file as Codex left it, and of the editor's text. */
  written: z.string(),
  buffer: z.string(),
});
export type MergeRecord = z.infer<typeof mergeRecord>;

const MAX_RECORDS = 50;
/**
 * Shorter than VS Code's delay before it backs up an unsaved editor, so that a record is never older than the
 * backup.
 */
const WRITE_DELAY_MS = 300;

/**
 * Stores each unsaved document's merge base. VS Code restores the edits after a reload of the window, but not what
 * they were based on.
 */
export class MergeRecords {
  private readonly document: StoredDocument<MergeRecord[]> | undefined;
  private records: Promise<MergeRecord[]>;
  private readonly outdated = new Map<string, () => MergeRecord | undefined>();
  private timer: NodeJS.Timeout | undefined;

  /** A window without a folder has no store, and no Codex. */
  constructor(store: Store | undefined) {
    this.document = store?.document("unsaved", { version: 1, schema: z.array(mergeRecord), empty: () => [] });
    this.records = this.document?.read().catch(() => []) ?? Promise.resolve([]);
  }

  async get(uri: string): Promise<MergeRecord | undefined> {
    return (await this.records).find((each) => each.uri === uri);
  }

  /** Schedules a write. `current` is called only then, so a burst of keystrokes hashes the document once. */
  update(uri: string, current: () => MergeRecord | undefined): void {
    this.outdated.set(uri, current);
    this.timer ??= setTimeout(() => void this.flush(), WRITE_DELAY_MS);
  }

  /** Never rejects: without a record VS Code asks before it saves. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.records = this.records.then(async (old) => {
      const outdated = new Map(this.outdated);
      this.outdated.clear();
      const fresh = [...outdated.values()].flatMap((current) => current() ?? []);
      if (fresh.length === 0 && !old.some(({ uri }) => outdated.has(uri))) return old;
      const replace = (list: MergeRecord[]) =>
        [...list.filter(({ uri }) => !outdated.has(uri)), ...fresh].slice(-MAX_RECORDS);
      return (await this.document?.update(replace).catch(() => undefined)) ?? old;
    });
    await this.records;
  }
}
