import type { Checkout } from "../../checkout/checkout";
import { claim, placeOf, type Records, type Worktree } from "../../checkout/worktree";
import type { Placement } from "../../threads";
import type { CleanUp } from "./cleanUp";

interface Needs {
  records: Records;
  folder: Checkout;
  cleanUp: CleanUp;
  /** Has the thread closed, so that it is opened again where it is now. */
  reopen: () => void;
}

/** Gives an open thread its checkout, and keeps the folder's record of that up to date. */
export class ThreadPlacement implements Placement {
  readonly checkout: Checkout;
  readonly moves;
  private readonly claimed: Promise<() => Promise<void>> | undefined;

  constructor(
    private readonly key: string,
    private readonly worktree: Worktree | undefined,
    private readonly needs: Needs,
  ) {
    const { folder } = needs;
    this.checkout = worktree ? folder.in(worktree) : folder;
    this.moves = [...folder.moves, ...(this.place?.moves ?? [])];
    this.claimed =
      worktree && claim(worktree.site.top, folder.changes.presence).catch(() => () => Promise.resolve());
  }

  get notes(): string[] {
    return this.place?.notes ?? [];
  }

  get isArchived(): boolean {
    return !!this.place?.archived;
  }

  async shown(): Promise<void> {
    const { worktree } = this;
    if (!worktree || this.isArchived || worktree.problem) return;
    await Promise.all([this.claimed, worktree.open()]);
    await this.needs.cleanUp.run();
  }

  async ready(signal: AbortSignal): Promise<void> {
    const { records, reopen } = this.needs;
    await records.refresh();
    if (this.place?.worktree !== this.worktree?.name) {
      reopen();
      throw new Error(
        "Another window has moved this thread to another checkout. Try again to send it there.",
      );
    }
    if (this.isArchived && !this.checkout.isPresent) {
      throw new Error("This thread is archived. Restore it, then try again.");
    }
    await this.worktree?.ready(signal);
  }

  async told(notes: string[]): Promise<void> {
    if (notes.length === 0) return;
    await this.needs.records.update((values) => {
      const place = placeOf(values, this.key);
      place.notes = place.notes.filter((note) => !notes.includes(note));
    });
  }

  async share(key: string): Promise<void> {
    const { place } = this;
    if (place) {
      await this.needs.records.update(({ threads }) => (threads[key] = { ...place, archived: undefined }));
    }
  }

  async setArchived(archived: boolean): Promise<void> {
    const { worktree } = this;
    if (!worktree) return;
    await this.needs.records.update((values) => (placeOf(values, this.key).archived = archived || undefined));
    if (archived) await this.needs.cleanUp.left(worktree);
  }

  async release(): Promise<void> {
    if (!this.worktree) return;
    await Promise.all([
      this.checkout.dispose(),
      this.needs.records.set(this.worktree.name, { usedAt: Date.now() }).catch(() => undefined),
    ]);
    await (
      await this.claimed
    )?.();
  }

  private get place() {
    return this.needs.records.value.threads[this.key];
  }
}
