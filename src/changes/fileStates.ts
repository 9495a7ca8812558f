import path from "node:path";
import { isInside } from "../base/paths";
import type { Timeline } from "./attribution/timeline";
import { fingerprintOf, isAltered } from "./snapshots/fingerprint";
import { skippedNames } from "./snapshots/rules";
import type { Tree } from "./snapshots/tree";
import type { Storage } from "./storage";

/** A checkout's files at one moment, without those that are ignored. */
class FileState {
  constructor(private readonly tree: Tree) {}

  get fingerprint(): string {
    return fingerprintOf(this.tree);
  }

  /** Whether one of its files has changed or gone by a later moment. New files do not count. */
  isAlteredIn(later: FileState): boolean {
    return isAltered(this.tree, later.tree);
  }
}

/** Tells whether a checkout's files are still as they were, from the same snapshots that Undo uses. */
export class FileStates {
  constructor(
    private readonly storage: Storage,
    private readonly timeline: Timeline,
  ) {}

  /** Undefined if the files cannot be read. A scan `ahead` gives way to every other. */
  async of(root: string, { ahead = false } = {}): Promise<FileState | undefined> {
    await this.storage.log.refresh();
    await this.timeline.look([root], { ahead });
    const { tree } = await this.storage.snapshots.of(root);
    return tree && new FileState(tree);
  }

  /** False for a path that is known to be ignored. */
  counts(file: string): boolean {
    const isSkipped = file.split(path.sep).some((name) => skippedNames.has(name));
    return !isSkipped && !this.storage.snapshots.ignores(file);
  }

  /** A thread's tool has changed a file under `root`. */
  onToolWrite(root: string, listener: () => void) {
    return this.storage.log.onChange((news) => {
      const changes = news?.entries.flatMap((entry) => (entry.kind === "write" ? entry.changes : []));
      if (changes?.some((change) => isInside(root, change.path))) listener();
    });
  }

  /** A tool, an undo or a redo has changed files. */
  onWrite(listener: () => void) {
    return this.storage.log.onChange((news) => {
      if (news?.entries.some(({ kind }) => kind === "write" || kind === "undo" || kind === "redo")) {
        listener();
      }
    });
  }
}
