import { isDeepStrictEqual } from "node:util";
import type { StoredDocument } from "./store";

/**
 * A copy in memory of a document that several windows write. Unlike `Cached`, it shows a change only once the store
 * has taken it, so a window can act on what it sees there.
 */
export class StoredCopy<T> {
  constructor(
    private readonly document: StoredDocument<T>,
    public value: T,
    /** Called whenever `value` has become different. */
    private readonly changed: () => void,
  ) {}

  /** Takes in what another window has stored. Resolves with whether that changed anything. */
  async refresh(): Promise<boolean> {
    return this.take(await this.document.read());
  }

  async update(change: (value: T) => T): Promise<void> {
    this.take(await this.document.update(change));
  }

  /** Like `update`, but on a full disk the change holds in memory until it can be stored. */
  async updateOrKeep(change: (value: T) => T): Promise<void> {
    await this.document.updateOrKeep(change);
    await this.refresh();
  }

  flush(): Promise<void> {
    return this.document.flush();
  }

  private take(stored: T): boolean {
    if (isDeepStrictEqual(stored, this.value)) return false;
    this.value = stored;
    this.changed();
    return true;
  }
}
