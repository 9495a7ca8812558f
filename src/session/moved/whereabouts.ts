import { errorMessage } from "../../base/errors";
import { including } from "../../base/lists";
import type { Move } from "../../base/moves";
import { isSamePath } from "../../base/paths";
import type { Store } from "../../base/store";
import { lastSighting } from "../../changes/movedLog";
import type { ThreadInfo } from "../../protocol/threads";
import { ThreadStore } from "../../threads";
import { inGit, isGone, isSameInGit, isSameOnDisk, onDisk } from "./evidence";
import { type Place, placeDocument, type Sighting, type Stay } from "./place";
import { allStores, beginTakeover, finishTakeover } from "./takeover";

/** A store with none of these has nothing that the user would miss. */
const WORTH_TAKING = ["threads", "memory.md", "context-choices.json"];

/** Where a workspace folder is and has been. Its data is stored by its path, so after a move that has to be fetched. */
export class Whereabouts {
  private constructor(
    private readonly store: Store,
    private readonly folder: string,
    private readonly openedAs: string,
    /** Paths in Codex's record of earlier turns have to make these. */
    readonly moves: Move[],
    /** A takeover has begun, and could not be finished. */
    readonly unfinished: boolean,
  ) {}

  /** Call it before anything else reads the store. */
  static async open(store: Store, folder: string, openedAs: string): Promise<Whereabouts> {
    const { past, pending } = await finishTakeover(store).catch((error: unknown) => {
      store.report(
        `The threads from this folder's earlier place are not all here yet: ${errorMessage(error)}. ` +
          "Nothing is lost. Reload the window to try again.",
      );
      return placeDocument(store).read();
    });
    return new Whereabouts(store, folder, openedAs, past.moves, !!pending);
  }

  /** Read afresh, since another window may have taken an earlier place over. */
  async stays(): Promise<Stay[]> {
    const { past, vacatedAt = 0 } = await placeDocument(this.store).read();
    return [...past.stays, { cwds: [this.folder, this.openedAs], from: vacatedAt }];
  }

  /** Whether a thread that Codex lists is this folder's. Another may have been at its path before or after. */
  async owns({ id, cwd, createdAt }: ThreadInfo, stays: Stay[]): Promise<boolean> {
    const there = stays.filter(({ cwds }) => cwds.some((each) => isSamePath(each, cwd)));
    if (there.every(({ from, until }) => !from && !until)) return true;
    // A thread takes on the path of the folder in which it is continued, so its age is the last resort.
    if (await new ThreadStore(this.store).has(id)) return true;
    if (await new ThreadStore(allStores(this.store).child(cwd)).has(id)) return false;
    const began = createdAt * 1000;
    return there.some(({ from, until = Infinity }) => from < began && began <= until);
  }

  /** Notes how to know the folder again, and returns the path that it has moved from, if its data is still there. */
  async lookAround(): Promise<string | undefined> {
    const { store, folder, openedAs } = this;
    const now = { folder, openedAs, at: Date.now(), ...(await onDisk(folder)), git: await inGit(folder) };
    const document = placeDocument(store);
    await document.updateOrKeep((place) => ({
      ...place,
      seen: now,
      firstSeenAt: place.firstSeenAt ?? now.at,
      takenBy: undefined,
    }));
    const { declined, pending, firstSeenAt = now.at } = await document.read();
    if (pending) return undefined;

    const gone = (await this.goneFolders()).filter((before) => !declined.includes(before.folder));
    const renamed = gone.find((before) => isSameOnDisk(before, now));
    if (renamed) return renamed.folder;
    // A clone that was in use beside this one is another folder.
    for (const before of gone.filter(({ at }) => at < firstSeenAt)) {
      if (await isSameInGit(before, now)) return before.folder;
    }
    return undefined;
  }

  /** The data arrives when the folder's session is next opened. */
  takeOver(from: string): Promise<void> {
    return beginTakeover(this.store, this.folder, from);
  }

  async decline(from: string): Promise<void> {
    await placeDocument(this.store).update((place) => ({
      ...place,
      declined: including(place.declined, from),
    }));
  }

  /** The folders that have left data behind, last seen first. */
  private async goneFolders(): Promise<Sighting[]> {
    const stores = allStores(this.store);
    const gone: Sighting[] = [];
    for (const name of await stores.list()) {
      const other = stores.child(name);
      // One store that cannot be read must not hide the others.
      const names: string[] = await other.list().catch(() => []);
      if (other.dir === this.store.dir || !WORTH_TAKING.some((each) => names.includes(each))) continue;
      const { seen, takenBy = this.folder } = (await readPlace(other).catch(() => undefined)) ?? {};
      if (seen && takenBy === this.folder && (await isGone(seen.folder))) gone.push(seen);
    }
    return gone.sort((a, b) => b.at - a.at);
  }
}

/** Earlier releases noted no place. It is worked out from the checkpoints, once, since their log can be long. */
async function readPlace(store: Store): Promise<Place> {
  const document = placeDocument(store);
  const place = await document.read();
  if (place.seen !== undefined) return place;
  const last = await lastSighting(store, (root) => allStores(store).child(root).dir === store.dir);
  const seen: Sighting | null = last
    ? {
        folder: last.folder,
        at: last.at,
        ...((await isGone(last.folder)) ? { files: await last.files() } : await onDisk(last.folder)),
        git: last.commit ? { commit: last.commit, prefix: "" } : undefined,
      }
    : null;
  return document.update((stored) => ({ ...stored, seen: stored.seen ?? seen }));
}
