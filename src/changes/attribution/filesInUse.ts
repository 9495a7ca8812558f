import type { DiskChange } from "../snapshots/changes";
import { canMake, type Run, type UserRun } from "./runs";

/** The ignored files that another program keeps writing, such as a server's log or its database. */
export class FilesInUse {
  /** Those that have changed by themselves, and in every full scan since. */
  private readonly changing = new Map<string, Set<string>>();
  /** How many full scans have found that a file has changed by itself. */
  private readonly sightings = new Map<string, number>();
  /** The user's writes since the last full scans. One that ends while no tool runs has no scan of its own. */
  private userWrites: UserRun[] = [];

  /** A server may write less often than we scan, so after a second sighting a pause does not clear a file. */
  has(root: string, file: string): boolean {
    return !!this.changing.get(root)?.has(file) || (this.sightings.get(file) ?? 0) > 1;
  }

  ended(run: Run): void {
    if (run.kind === "user" && run.paths) this.userWrites.push(run);
  }

  /** A file has changed by itself if none of `runs` explains the change. */
  scanned(changesByRoot: Map<string, DiskChange[]>, runs: Run[]): void {
    const known = [...runs, ...this.userWrites].filter(
      (run) => run.writing && (run.kind === "user" ? run.paths : !run.background),
    );
    for (const [root, changes] of changesByRoot) {
      const changing = new Set<string>();
      for (const change of changes.filter(({ isIgnored }) => isIgnored)) {
        const byItself = !known.some((run) => canMake(run, change));
        if (byItself) this.sightings.set(change.path, (this.sightings.get(change.path) ?? 0) + 1);
        if (byItself || this.has(root, change.path)) changing.add(change.path);
      }
      this.changing.set(root, changing);
    }
    this.userWrites = [];
  }
}
