import * as z from "zod";
import { move } from "../../base/moves";
import { firstFormat, type Store } from "../../base/store";

/** What tells a folder from any other, once it is no longer where it was. */
const sighting = z.object({
  folder: z.string(),
  /** The path as the editor had it, under which the CLI may have stored threads. */
  openedAs: z.string().optional(),
  at: z.number(),
  device: z.number().optional(),
  /** The folder's inode and time of creation. An inode alone is given out again. */
  birth: z.string().optional(),
  files: z.array(z.object({ name: z.string(), inode: z.number(), mtime: z.number() })),
  /** Where HEAD was, and the folder's path in the repository. */
  git: z.object({ commit: z.string().regex(/^[0-9a-f]+$/), prefix: z.string() }).optional(),
});
export type Sighting = z.infer<typeof sighting>;

/** Codex lists a thread under a path at which it has worked. The folder was at these in this time. */
const stay = z.object({ cwds: z.array(z.string()), from: z.number(), until: z.number().optional() });
export type Stay = z.infer<typeof stay>;

const past = z.object({ stays: z.array(stay), moves: z.array(move) });

const place = z.object({
  /** Null if the store holds nothing that says which folder it is for. */
  seen: sighting.nullish(),
  firstSeenAt: z.number().optional(),
  /** Where the folder has been before. */
  past: past.default({ stays: [], moves: [] }),
  /** A takeover that has begun: the other store's name, the moves that its paths make, and the past that it brings. */
  pending: z.object({ store: z.string(), moves: z.array(move), past }).optional(),
  /** The earlier paths that the user does not want taken over. */
  declined: z.array(z.string()).default([]),
  /** The folder that has taken this store's data over. */
  takenBy: z.string().optional(),
  /** When that was. Earlier threads are not those of a new folder at this path. */
  vacatedAt: z.number().optional(),
});
export type Place = z.infer<typeof place>;

export const PLACE_FILE = "place.json";
export const placeDocument = (store: Store) => store.document("place", firstFormat(place));
