import path from "node:path";
import type { Repository } from "../../git/repository";
import { splitPath } from "../../git/staged";
import { touchedFiles } from "../../git/touched";
import { relativeTo } from "./repositories";
import type { Tree } from "./tree";
import { isBorrowed } from "./version";

/** Git compares times to the second, so it could miss the next write to a file that is newer than this. */
const SETTLED_MS = 2000;

/**
 * Spares a scan the files that Git can vouch for, which it does several times faster. While the index stays as it
 * was when we last looked at a file, and Git finds the file's stamps equal to the index's, it has not changed.
 */
export class Shortcuts {
  private index: string | undefined;
  /** By folder: the names that Git cannot vouch for. */
  private readonly unvouched = new Map<string, string[]>();
  private touched = new Map<string, string[]>();

  constructor(
    private readonly root: string,
    /** With fewer tracked files, looking at each is quicker than starting Git. */
    private readonly minFiles: number,
  ) {}

  /** Begins a full scan. */
  async begin(repository: Repository | undefined): Promise<void> {
    const index =
      repository && repository.staged.paths.length >= this.minFiles ? repository.indexStamp : undefined;
    const files =
      repository && index && index === this.index
        ? await touchedFiles(repository.git).catch(() => undefined)
        : undefined;
    if (!files || repository?.indexStamp !== index) this.unvouched.clear();
    [this.index, this.touched] = [index, new Map<string, string[]>()];
    for (const [folder, name] of (files ?? []).map(splitPath)) {
      const dir = path.join(this.root, folder);
      if (!this.touched.get(dir)?.push(name)) this.touched.set(dir, [name]);
    }
  }

  /** The only names that need a look in a folder in which none has come or gone. Undefined if all do. */
  namesIn(dir: string): string[] | undefined {
    const unvouched = this.unvouched.get(dir);
    return unvouched && [...new Set([...unvouched, ...(this.touched.get(dir) ?? [])])];
  }

  /** Ends a full scan, which began at `since` and has looked at all of each of these folders. */
  learn(repository: Repository | undefined, folders: Map<string, Tree | undefined>, since: number): void {
    if (!repository || !this.index) return;
    for (const [dir, tree] of folders) {
      const tracked = repository.staged.in(relativeTo(repository, dir));
      const names = [];
      for (const [name, { version, ctime }] of tree?.entries ?? []) {
        const isVouchedFor =
          tracked?.get(name)?.isWatched && isBorrowed(version) && ctime < since - SETTLED_MS;
        if (!isVouchedFor) names.push(name);
      }
      if (tree) this.unvouched.set(dir, names);
      else this.unvouched.delete(dir);
    }
  }
}
