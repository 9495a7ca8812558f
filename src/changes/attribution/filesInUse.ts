import type { DiskChange } from "../snapshots/changes";
import { canMake, type Run, type UserRun } from "./runs";

/** The ignored files that another program keeps writing, such as a server's log or its database. */
export class FilesInUse {
  private readonly byRoot = new Map<string, Set<string>>();
  /** The user's writes since the last full scans. One that ends while no tool runs has no scan of its own. */
  private userWrites: UserRun[] = [];

  has(root: string, file: string): boolean {
    return this.byRoot.get(root)?.has(file) ?? false;
  }

  ended(run: Run): void {
    if (run.kind === "user" && run.paths) this.userWrites.push(run);
  }

  /** A file is in use from a change that none of `runs` explains, until a full scan finds it unchanged. */
  scanned(changesByRoot: Map<string, DiskChange[]>, runs: Run[]): void {
    const known = [...runs, ...this.userWrites].filter(
      (run) => run.writing && (run.kind === "user" ? run.paths : !run.background),
    );
    for (const [root, changes] of changesByRoot) {
      const inUse = changes.filter(
        (change) =>
          change.isIgnored && (this.has(root, change.path) || !known.some((run) => canMake(run, change))),
      );
      this.byRoot.set(root, new Set(inUse.map(({ path }) => path)));
    }
    this.userWrites = [];
  }
}
