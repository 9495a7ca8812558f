import { constants } from "node:fs";
import * as z from "zod";

/**
 * What is at a path: its mode in octal, a colon and the hash of its content. Null means nothing. A folder has no hash,
 * and nor has a file that was only moved and of which there is no copy.
 */
export const version = z
  .string()
  .regex(/^[0-7]+:(git-[0-9a-f]+|[0-9a-f]{64})?$/)
  .nullable();
export type Version = z.infer<typeof version>;

export const step = z.object({ before: version, after: version });
export type Step = z.infer<typeof step>;

export const makeVersion = (mode: number, hash = ""): string => `${mode.toString(8)}:${hash}`;
export const modeOf = (of: string): number => parseInt(of, 8);
export const hashOf = (of: string): string => of.slice(of.indexOf(":") + 1);

const hasType = (of: Version, type: number) => of !== null && (modeOf(of) & constants.S_IFMT) === type;
export const isFile = (of: Version): boolean => hasType(of, constants.S_IFREG);
export const isLink = (of: Version): boolean => hasType(of, constants.S_IFLNK);
export const isFolder = (of: Version): boolean => hasType(of, constants.S_IFDIR);

export const isExecutable = (of: string): boolean => (modeOf(of) & 0o100) !== 0;

/** The hash of a file's bytes or of a link's target. */
export const contentOf = (of: Version): string | undefined =>
  of === null ? undefined : hashOf(of) || undefined;

export const plainFileMode = constants.S_IFREG | 0o644;
export const folderMode = constants.S_IFDIR | 0o755;

/** In a snapshot, a file that Git holds byte for byte is named by its blob, and copied only if a turn changes it. */
export const borrowedVersion = (mode: number, blob: string): string => makeVersion(mode, `git-${blob}`);
export const isBorrowed = (of: Version): boolean => !!of?.includes(":git-");
export const blobOf = (of: Version): string | undefined => of?.split(":git-")[1];

export const inverse = ({ before, after }: Step): Step => ({ before: after, after: before });

/** False for a step that only creates or removes a folder. */
export const hasFile = ({ before, after }: Step): boolean =>
  [before, after].some((each) => each !== null && !isFolder(each));
