export interface StagedFile {
  /** Its place in the index. */
  position: number;
  blob: string;
  /** Git looks at it for changes, which it does not if it is assumed unchanged or is outside a sparse checkout. */
  isWatched: boolean;
}

const ROW = /(.) \d+ (\w+) \d\t([^\0]+)\0/g;

/** What is staged under one folder. Paths are relative to it, with forward slashes. */
export class Staged {
  /** In the order of the index. */
  readonly paths: string[] = [];
  readonly blobs: string[] = [];
  /** The tracked names in each folder. That of a folder within it has no file. */
  private readonly folders = new Map<string, Map<string, StagedFile | undefined>>();

  /** `listing` is the output of `git ls-files -z -v --stage`. */
  constructor(
    readonly digest = "",
    listing = "",
  ) {
    for (const [, tag, blob = "", file = ""] of listing.matchAll(ROW)) {
      this.add(file, { position: this.paths.length, blob, isWatched: tag === "H" });
      this.paths.push(file);
      this.blobs.push(blob);
    }
  }

  in(folder: string): ReadonlyMap<string, StagedFile | undefined> | undefined {
    return this.folders.get(folder);
  }

  private add(path: string, file?: StagedFile): void {
    const [folder, name] = splitPath(path);
    let names = this.folders.get(folder);
    if (!names) {
      this.folders.set(folder, (names = new Map<string, StagedFile | undefined>()));
      if (folder) this.add(folder);
    }
    names.set(name, file);
  }
}

export function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}
