import { randomUUID } from "node:crypto";
import * as z from "zod";
import { Emitter } from "../../base/emitter";
import { firstFormat } from "../../base/store";
import { StoredCopy } from "../../base/storedCopy";
import { isAlive } from "../../changes";
import { trigger } from "../../messages/triggers";
import { attachment } from "../../threads";
import type { Needs } from "../needs";

const awaited = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["time", "limit"]), at: z.number() }),
  z.object({ kind: z.literal("command"), itemId: z.string(), command: z.string() }),
  z.object({ kind: z.literal("thread"), key: z.string(), title: z.string(), setback: z.string().optional() }),
]);

const wake = z.object({
  /** The message keeps it in the outbox and in Codex, which is how a second attempt finds the first. */
  id: z.string(),
  /** The key of the thread that it goes to. */
  key: z.string(),
  text: z.string(),
  attachments: z.array(attachment),
  writtenAt: z.number(),
  awaits: awaited,
  /** The window that watches for what it awaits. */
  window: z.string(),
  /** When that window closed, if it had the time to say so. */
  leftAt: z.number().optional(),
  /** Missing until the event that it awaits has come. */
  dueAt: z.number().optional(),
  trigger: trigger.optional(),
  /** The command's output or the other thread's answer. */
  report: attachment.optional(),
  /** Why it waits for the user instead. */
  held: z.string().optional(),
  /** The window that has begun to hand it to its thread. From then on it can only be sent. */
  sender: z.string().optional(),
});

/** A message that waits for a time or an event. */
export type Wake = z.infer<typeof wake>;
export type Awaiting<Kind> = Wake & { awaits: { kind: Kind } };
type Written = Pick<Wake, "key" | "text" | "attachments" | "awaits" | "dueAt" | "trigger">;

const format = firstFormat(z.object({ wakes: z.array(wake).default([]) }));

/** The wakes of one folder, which all of its windows share. A change shows in `all` only once it is on disk. */
export class Wakes {
  readonly onChange;
  private readonly stored;
  private readonly presence;

  constructor(private readonly needs: Pick<Needs, "session" | "clock">) {
    const { store, tasks, checkout } = needs.session;
    const didChange = new Emitter(tasks);
    this.onChange = didChange.event;
    this.stored = new StoredCopy(store.document("wakes", format), format.empty(), didChange.fire);
    this.presence = checkout.changes.presence;
  }

  /** Oldest first. */
  get all(): Wake[] {
    return this.stored.value.wakes;
  }

  get thisWindow(): string {
    return this.presence.id;
  }

  async livesElsewhere(window: string): Promise<boolean> {
    return window !== this.thisWindow && isAlive(window);
  }

  find(id: string): Wake | undefined {
    return this.all.find((each) => each.id === id);
  }

  /** Those whose event has yet to come. */
  awaiting<Kind extends "command" | "thread">(kind: Kind): Awaiting<Kind>[] {
    return this.all.filter((each): each is Awaiting<Kind> => each.awaits.kind === kind && isWatched(each));
  }

  async read(): Promise<void> {
    await this.stored.refresh();
  }

  /** It takes the place of any that `replaces` picks. */
  async add(written: Written, replaces: (other: Wake) => boolean = () => false): Promise<Wake> {
    const added = {
      ...written,
      id: randomUUID(),
      writtenAt: this.needs.clock.now(),
      window: this.thisWindow,
    };
    await this.update((all) => [...all.filter((each) => !replaces(each)), added]);
    return added;
  }

  /** `change` sees the wake as it is on disk, and can decline. Resolves with the wake if it was changed. */
  async change(id: string, change: (wake: Wake) => Partial<Wake> | false): Promise<Wake | undefined> {
    let changed: Wake | undefined;
    await this.update((all) =>
      all.map((each) => {
        const edit = each.id === id && change(each);
        return edit ? (changed = { ...each, ...edit }) : each;
      }),
    );
    return changed;
  }

  /** Records what has become of the event that a wake awaits. The first such news holds. */
  async settle(id: string, news: Partial<Wake>): Promise<void> {
    await this.change(id, (stored) => isWatched(stored) && news);
  }

  async remove(applies: (wake: Wake) => boolean): Promise<void> {
    if (this.all.some(applies)) await this.update((all) => all.filter((each) => !applies(each)));
  }

  private async update(change: (all: Wake[]) => Wake[]): Promise<void> {
    await this.presence.announce();
    await this.stored.update(({ wakes }) => ({ wakes: change(wakes) }));
  }
}

export const isWatched = ({ dueAt, held }: Wake): boolean => dueAt === undefined && !held;

/** What the parts of waking are built from. */
export interface WakeNeeds extends Pick<Needs, "session" | "clock"> {
  wakes: Wakes;
}
