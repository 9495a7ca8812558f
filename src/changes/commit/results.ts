import type { ListedFile } from "../history/listing";
import type { Objects } from "../snapshots/objects";
import type { Version } from "../snapshots/version";
import type { MixedWay } from "../types";
import { applySteps, applyWritten, type Part, partIn } from "./parts";

/** A file's version in HEAD and in the index, before a commit or after it. */
export interface Versions {
  head: Version;
  staged: Version;
}

export type Outcome =
  | { kind: "parted"; versions: Versions }
  /** Each way that the user can choose, with its result. */
  | { kind: "mixed"; reason: string; ways: Map<MixedWay, Versions | undefined> };

const reasons = {
  untracked: "It was there before Codex changed it, and is not in Git under this name.",
  editedSince: "Codex's lines have been edited since.",
  editedBefore: "Codex changed lines that had uncommitted edits.",
  staged: "Other edits to the same lines are staged.",
};

/** What committing a thread's part in one file would make of it. */
export async function outcomeFor(objects: Objects, file: ListedFile, now: Versions): Promise<Outcome> {
  const part = await partIn(objects, file);
  const { onDisk, own, written } = part;
  const withStaged = async (head: Version | undefined): Promise<Versions | undefined> => {
    const staged = head === undefined ? undefined : await stagedAfter(objects, part, now, head);
    return head === undefined || staged === undefined ? undefined : { head, staged };
  };
  const mixed = (reason: string, asWritten?: Versions): Outcome => {
    const ways = new Map<MixedWay, Versions | undefined>([["whole", { head: onDisk, staged: onDisk }]]);
    if (asWritten) ways.set("asWritten", asWritten);
    return { kind: "mixed", reason, ways: ways.set("leaveOut", undefined) };
  };

  if (now.head === null && onDisk !== null && written[0]?.before !== null) return mixed(reasons.untracked);
  if (!own) return mixed(reasons.editedSince, await withStaged(await applyWritten(objects, part, now.head)));
  const head = await applySteps(objects, [own], now.head);
  if (head === undefined) return mixed(reasons.editedBefore);
  const versions = await withStaged(head);
  return versions ? { kind: "parted", versions } : mixed(reasons.staged);
}

/** The staged version with the thread's part on top. Undefined if the two conflict. */
async function stagedAfter(objects: Objects, part: Part, now: Versions, committed: Version) {
  if (now.staged === now.head) return committed;
  if (now.staged === part.onDisk) return now.staged;
  const applied = part.own && (await applySteps(objects, [part.own], now.staged));
  // The user may have staged the lines of an earlier turn, which a later one has rewritten.
  return applied === undefined ? applyWritten(objects, part, now.staged) : applied;
}
