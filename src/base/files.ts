import * as fs from "node:fs";
import { errorCode } from "./errors";

const MAX_TEXT_BYTES = 10 * 1024 * 1024;

/** Undefined where nothing is there. Never follows a link at the end of the path. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** The text of a small file, or "" where it cannot be read. */
export function textOf(file: string): string {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? fs.readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

/** How far a file's time may lag behind the clock. Whole seconds suggest a file system that ticks every one or two. */
export const lagOf = (time: number): number => (time % 1000 === 0 ? 2000 : 20);

/** Whether another write could still come within the same tick, and so leave the file's times as they are. */
export const isRecent = ({ ctimeMs }: fs.Stats): boolean => Math.abs(Date.now() - ctimeMs) <= lagOf(ctimeMs);
