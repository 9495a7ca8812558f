import { mkdir, rm } from "node:fs/promises";
import path from "node:path";
import { Git } from "./git";
import { setEntries, SUBMODULE } from "./trees";

/** Whatever the repository's own index is like, this one is a single file with every entry in it. */
const PLAIN_INDEX = ["core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false"];

const asInput = (names: string[]) => names.map((name) => `${name}\0`).join("");

/**
 * Builds a tree from another, in an index and a folder of its own. Files go through Git in both directions, so line
 * endings, filters and modes come out as with `git checkout` and `git add`.
 */
export class ScratchTree {
  private constructor(
    private readonly git: Git,
    private readonly folder: string,
    /** By present name: its name in the first tree, and its entry there. */
    private entries: Map<string, { origin: string; entry: string }>,
  ) {}

  /** `dir` is an empty folder, by its real path. */
  static async from(gitDir: string, tree: string, dir: string): Promise<ScratchTree> {
    const folder = path.join(dir, "files");
    await mkdir(folder, { recursive: true });
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: path.join(dir, "index") };
    const git = new Git(folder, { env, settings: PLAIN_INDEX });
    await git.run("read-tree", tree);
    const rows = (await git.run("ls-files", "-z", "--stage")).matchAll(/(\d+ \w+) \d\t([^\0]+)\0/g);
    const entries = Array.from(rows, ([, entry = "", origin = ""]) => [origin, { origin, entry }] as const);
    return new ScratchTree(git, folder, new Map(entries));
  }

  /** Checks out the files that these moves would bring to these names, and says where each of them now is. */
  async checkOut(names: string[], moves: Move[]): Promise<Map<string, string>> {
    const entries = this.moved(moves);
    const found = names.flatMap((name) => {
      const file = entries.get(name);
      return file && !file.entry.startsWith(SUBMODULE) ? { name, origin: file.origin } : [];
    });
    await this.git.bytes(
      ["checkout-index", "-z", "--force", "--stdin"],
      asInput(found.map(({ origin }) => origin)),
    );
    return new Map(found.map(({ name, origin }) => [name, path.join(this.folder, origin)]));
  }

  async move(moves: Move[]): Promise<void> {
    const [before, after] = [this.entries, this.moved(moves)];
    this.entries = after;
    await this.remove([...before.keys()].filter((name) => !after.has(name)));
    const arrived = [...after].filter(([name, { entry }]) => before.get(name)?.entry !== entry);
    await setEntries(
      this.git,
      arrived.map(([name, { entry }]) => [name, entry]),
    );
  }

  async remove(names: string[]): Promise<void> {
    if (names.length > 0) {
      await this.git.bytes(["update-index", "--force-remove", "-z", "--stdin"], asInput(names));
    }
  }

  /** Each `write` creates its file at the path that it is given. */
  async add(files: { name: string; write: (file: string) => Promise<void> }[]): Promise<void> {
    await rm(this.folder, { recursive: true });
    await mkdir(this.folder);
    for (const { name, write } of files) await write(path.join(this.folder, name));
    // Git would add a file unfiltered if its filter fails, as one given by a relative path does here.
    const keys = await this.git.paths("config", "--name-only", "--list");
    const required = keys.flatMap((key) => {
      const filter = /^(filter\..+)\.(clean|process)$/.exec(key)?.[1];
      return filter ? ["-c", `${filter}.required=true`] : [];
    });
    await this.git.bytes(
      [...required, "update-index", "--add", "--replace", "-z", "--stdin"],
      asInput(files.map(({ name }) => name)),
    );
  }

  async write(): Promise<string> {
    return (await this.git.run("write-tree")).trim();
  }

  private moved(moves: Move[]): ScratchTree["entries"] {
    const entries = new Map(this.entries);
    for (const { from, to } of moves) {
      const names = entries.has(from)
        ? [from]
        : [...entries.keys()].filter((name) => name.startsWith(`${from}/`));
      for (const name of names) {
        const value = entries.get(name);
        entries.delete(name);
        if (value) entries.set(to + name.slice(from.length), value);
      }
    }
    return entries;
  }
}

/** Of a file or a folder, by names from the repository's top. */
export interface Move {
  from: string;
  to: string;
}
