import { applyPatch, parsePatch, reversePatch } from "diff";
import { isInside } from "../../base/paths";
import { isCut } from "../../protocol/cut";
import { type FileUpdate, hunksOf } from "../../protocol/items";
import type { DiskChange } from "../snapshots/changes";
import { readVersion } from "../snapshots/disk";
import {
  hashOf,
  isFile,
  makeVersion,
  modeOf,
  plainFileMode,
  type Step,
  type Version,
} from "../snapshots/version";
import type { Storage } from "../storage";
import type { Claimed } from "./entries";
import { patchedPaths } from "./patches";
import type { ToolRun } from "./runs";

/** Works out from its diff what a patch did that Codex applied without waiting for a snapshot. */
export class UnheldPatches {
  /** Where those patches have left each file, until a scan has seen it. */
  private readonly expected = new Map<string, Version>();

  constructor(private readonly storage: Storage) {}

  /** What a diff does not account for is unsure, for the reason `doubt`. */
  async changesOf(run: ToolRun, updates: FileUpdate[], doubt: string): Promise<Claimed[]> {
    const claimed: Claimed[] = [];
    for (const update of updates) {
      const [source, destination = source] = patchedPaths(update);
      const root = run.roots.find((each) => isInside(each, source) && isInside(each, destination));
      if (!root) continue;
      const tracker = await this.storage.snapshots.of(root);
      const knownAt = async (file: string) =>
        this.expected.has(file) ? this.expected.get(file) : tracker.versionAt(file);
      const head = tracker.head;
      const add = (path: string, { before, after }: Step, unsure?: string) => {
        if (before !== after) claimed.push({ path, before, after, run, unsure, head });
        this.expected.set(path, after);
      };

      const known = await knownAt(source);
      const step = await this.stepOf(update, known, destination).catch(() => undefined);
      if (!step) {
        // If the file has a copy, the next scan lists the change as unsure.
        if (known === undefined) {
          claimed.push({
            path: source,
            before: null,
            after: null,
            leftOut: "unreadable",
            run,
            unsure: doubt,
            head,
          });
        }
        continue;
      }
      if (known !== undefined) add(source, { before: known, after: step.before }, doubt);
      if (destination !== source) add(source, { before: step.before, after: null });
      add(
        destination,
        destination === source ? step : { before: (await knownAt(destination)) ?? null, after: step.after },
      );
    }
    return claimed;
  }

  /** What is left of a change that a scan has found, once those patches are taken out of it. */
  amend(change: DiskChange): DiskChange | undefined {
    const { path, from, after, leftOut } = change;
    const before = this.expected.get(path);
    if (before === undefined) return change;
    this.expected.delete(path);
    // A patch's move is on record already, as a deletion and a creation.
    if (from) return this.expected.delete(from) ? undefined : change;
    return leftOut || before === after ? undefined : { ...change, before, isNewlyIgnored: false };
  }

  forget(): void {
    this.expected.clear();
  }

  /** Goes forward from the last known version if the diff fits it, and otherwise back from what is on disk. */
  private async stepOf(
    update: FileUpdate,
    known: Version | undefined,
    result: string,
  ): Promise<Step | undefined> {
    const { objects } = this.storage;
    const { kind, diff } = update;
    const store = async (text: string, like: Version | undefined) =>
      makeVersion(like ? modeOf(like) : plainFileMode, await objects.put(Buffer.from(text)));
    if (kind.type === "delete") {
      if (isCut(diff)) return known ? { before: known, after: null } : undefined;
      return { before: known && !isFile(known) ? known : await store(diff, known), after: null };
    }
    if (isCut(diff)) return undefined;
    const now = await readVersion(objects, result);
    if (kind.type === "add") {
      return known === undefined ? undefined : { before: known, after: await store(diff, now) };
    }

    const [patch] = parsePatch(hunksOf(update));
    const through = async (version: Version | undefined, hunks = patch) => {
      const old = version && isFile(version) ? (await objects.get(hashOf(version))).toString() : undefined;
      const text = old !== undefined && hunks && applyPatch(old, hunks, { autoConvertLineEndings: false });
      return typeof text === "string" ? store(text, version) : undefined;
    };
    // If a scan has seen the result already, a diff that only adds lines would fit a second time.
    const after = known !== now || kind.move_path ? await through(known) : undefined;
    if (known && after) return { before: known, after };
    const before = await through(now, patch && reversePatch(patch));
    return before ? { before, after: now } : undefined;
  }
}
