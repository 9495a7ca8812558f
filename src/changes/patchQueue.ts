import { setTimeout as sleep } from "node:timers/promises";
import { isCut } from "../protocol/cut";
import type { FileUpdate } from "../protocol/items";
import { type Content, type Original, patchedPaths, readOriginals, unapply } from "./patches";
import { lagOf } from "./scan";

/** How long after a patch has landed we may hear of it. */
const ANNOUNCEMENT_LAG_MS = 250;

/** The patches that have been announced and not yet accounted for, oldest first. */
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
   * Patches can follow each other faster than we read, so what was worked out from a file may hold later ones.
   * Undefined if one of those was cut, and so cannot be taken out.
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
