import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { StoredDocument } from "./store";

/** A stored document with a copy in memory, which can be read at once and has a change before the disk does. */
export class Cached<T extends object> {
  /** The changes that are not on disk yet. One whose write failed goes along with the next. */
  private unstored: ((value: T) => T)[] = [];
  private readonly inOrder = pLimit(1);

  constructor(
    private readonly document: StoredDocument<T>,
    public value: T,
  ) {}

  static async open<T extends object>(document: StoredDocument<T>): Promise<Cached<T>> {
    return new Cached(document, await document.read());
  }

  /** `change` is applied twice: to what we hold, and to what another window may have stored. */
  async update(change: (value: T) => Partial<T>): Promise<void> {
    const apply = (value: T) => ({ ...value, ...change(value) });
    this.value = apply(this.value);
    this.unstored.push(apply);
    await this.flush();
  }

  flush(): Promise<void> {
    return this.inOrder(async () => {
      const changes = [...this.unstored];
      if (!changes.length) return;
      const stored = await this.document.update((value) =>
        changes.reduce((next, apply) => apply(next), value),
      );
      this.unstored = this.unstored.slice(changes.length);
      if (!this.unstored.length) this.value = stored;
    });
  }

  /** Takes in what another window has stored. Resolves with whether that changed anything. */
  refresh(): Promise<boolean> {
    return this.inOrder(async () => {
      const stored = await this.document.read();
      const value = this.unstored.reduce<T>((next, apply) => apply(next), stored);
      if (isDeepStrictEqual(value, this.value)) return false;
      this.value = value;
      return true;
    });
  }

  stored(): Promise<T> {
    return this.inOrder(() => this.document.read());
  }
}
