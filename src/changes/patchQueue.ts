import { setTimeout as sleep } from "node:timers/promises";
import { isCut } from "../protocol/cut";
import type { FileUpdate } from "../protocol/items";
import { type Content, type Original, patchedPaths, readOriginals, unapply } from "./patches";
import { lagOf } from "./scan";

/** How long after writing a patch Codex may announce it. */
const ANNOUNCEMENT_LAG_MS = 250;

/** The patches that Codex has announced and whose changes are not yet recorded, oldest first. */
export class PatchQueue {
  private readonly waiting: { update: FileUpdate; at: number; originals: Promise<Original[]> }[] = [];

  add(updates: FileUpdate[], at: number): void {
    for (const update of updates) this.waiting.push({ update, at, originals: readOriginals(update, at) });
  }

  async *drain(): AsyncGenerator<Original & { at: number }> {
    for (let patch; (patch = this.waiting.shift());) {
      for (const original of await patch.originals) yield { ...original, at: patch.at };
    }
  }

  /**
   * Removes later patches from content that was reconstructed from a file, since Codex can apply the next
   * patch before we read the file. Undefined if a later patch's diff was truncated and so cannot be reversed.
   */
  async withoutLater(
    file: string,
    { bytes, mode }: Content,
    writtenAt: number,
  ): Promise<Content | undefined> {
    await sleep(Math.min(Math.max(writtenAt + ANNOUNCEMENT_LAG_MS - Date.now(), 0), ANNOUNCEMENT_LAG_MS));
    const later = this.waiting.filter(
      ({ update, at }) => at <= writtenAt + lagOf(writtenAt) && patchedPaths(update).includes(file),
    );
    if (later.some(({ update }) => isCut(update.diff))) return undefined;
    return { bytes: later.reduceRight((rest, { update }) => unapply(rest, update) ?? rest, bytes), mode };
  }
}
