import { constants } from "node:fs";
import * as z from "zod";

/** What is at a path: its mode in octal, a colon and the hash of its content. Null means nothing. */
export const version = z
  .string()
  .regex(/^[0-7]+:([0-9a-f]{64})?$/)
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

/** The hash of a file's bytes or of a link's target. */
export const contentOf = (of: Version): string | undefined =>
  of === null ? undefined : hashOf(of) || undefined;

export const plainFileMode = constants.S_IFREG | 0o644;
