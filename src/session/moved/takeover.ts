import path from "node:path";
import { whileLocked } from "../../base/atomicFile";
import type { Move } from "../../base/moves";
import { realPath } from "../../base/paths";
import { Store } from "../../base/store";
import { isInUse } from "../../changes/movedLog";
import { isGone } from "./evidence";
import { mergeStores } from "./merge";
import { type Place, placeDocument } from "./place";

/** The store that holds every folder's. */
export const allStores = ({ dir, report }: Store) => new Store(path.dirname(dir), report);

/** If it is a folder above that was renamed, what lay beside ours has moved too. */
async function widest(move: Move): Promise<Move> {
  const above = { ...move, from: path.dirname(move.from), to: path.dirname(move.to) };
  const couldBeRenamed = path.basename(move.from) === path.basename(move.to) && !!path.basename(above.to);
  return couldBeRenamed && (await isGone(above.from)) ? widest(above) : move;
}

/** Records that `folder` takes over the data of the folder that was at `from`. `finishTakeover` moves it. */
export async function beginTakeover(store: Store, folder: string, from: string): Promise<void> {
  const old = allStores(store).child(from);
  if (!(await isGone(from))) {
    throw new Error(`There is a folder at ${from} again, so its threads stay there.`);
  }
  if (await isInUse(old)) {
    throw new Error(
      `Codex is still at work in a window that has ${from} open. Close that, then reload this one.`,
    );
  }
  await finishTakeover(old);
  const { seen, past, takenBy, vacatedAt } = await placeDocument(old).update((place) => ({
    ...place,
    takenBy: place.takenBy ?? folder,
  }));
  if (takenBy !== folder) {
    throw new Error(`The threads of ${from} have already been taken over by ${takenBy}.`);
  }

  const at = Date.now();
  const moves = [
    await widest({ from, to: folder, at }),
    ...[...new Set([old.dir, realPath(old.dir)])].map((dir) => ({
      from: dir,
      to: path.join(path.dirname(dir), path.basename(store.dir)),
      at,
    })),
  ];
  const stay = { cwds: [from, seen?.openedAs ?? from], from: vacatedAt ?? 0, until: at };
  const pending = {
    store: path.basename(old.dir),
    moves,
    past: { stays: [...past.stays, stay], moves: [...past.moves, ...moves] },
  };
  await placeDocument(store).update((place) => ({ ...place, pending: place.pending ?? pending }));
}

/** Does nothing unless a takeover has begun, here or in a window that has since died. Call it before the store is read. */
export async function finishTakeover(store: Store): Promise<Place> {
  const document = placeDocument(store);
  const place = await document.read();
  if (!place.pending) return place;
  return whileLocked(path.join(store.dir, "takeover"), async () => {
    const { pending } = await document.read();
    if (!pending) return document.read();
    const old = allStores(store).child(pending.store);
    await mergeStores(old, store, pending.moves);
    const vacatedAt = pending.past.stays.at(-1)?.until;
    await placeDocument(old).update(({ seen, takenBy }) => ({
      seen,
      takenBy,
      vacatedAt,
      past: { stays: [], moves: [] },
      declined: [],
    }));
    return document.update(({ past, ...rest }) => ({
      ...rest,
      pending: undefined,
      past: { stays: [...pending.past.stays, ...past.stays], moves: [...past.moves, ...pending.past.moves] },
    }));
  });
}
