import type { Git } from "./git";
import { blobIn, setEntries, type TreeChanges } from "./trees";

/** Changes entries of the user's index, and can put them back. What no tree records of an entry is kept too. */
export class StagedEntries {
  private constructor(
    private readonly git: Git,
    private readonly changes: TreeChanges,
    /** By name, the letter that `git ls-files -v` gave it. */
    private readonly tags: Map<string, string>,
  ) {}

  static async change(git: Git, changes: TreeChanges): Promise<StagedEntries> {
    const rows = (await git.paths("ls-files", "-v")).map((row) => [row.slice(2), row.charAt(0)] as const);
    const entries = new StagedEntries(git, changes, new Map(rows.filter(([name]) => changes.has(name))));
    await entries.set("after", [...changes.keys()]);
    return entries;
  }

  async putBack(isWanted: (name: string) => boolean): Promise<void> {
    const names = [...this.changes.keys()].filter(isWanted);
    await this.set("before", names);
    // A file that was added with `--intent-to-add` is in the index, but in no tree.
    const intended = names.filter(
      (name) => this.tags.has(name) && !blobIn(this.changes.get(name)?.before ?? ""),
    );
    if (intended.length > 0) {
      await this.git.run("--literal-pathspecs", "add", "--intent-to-add", "--", ...intended);
    }
  }

  private async set(side: "before" | "after", names: string[]): Promise<void> {
    const entries = names.map((name): [string, string] => [name, this.changes.get(name)?.[side] ?? ""]);
    await setEntries(this.git, entries);
    for (const [flag, tag] of Object.entries({ "--skip-worktree": /s/i, "--assume-unchanged": /[a-z]/ })) {
      const flagged = entries.filter(([name, entry]) => blobIn(entry) && tag.test(this.tags.get(name) ?? ""));
      const input = flagged.map(([name]) => `${name}\0`).join("");
      if (input) await this.git.bytes(["update-index", flag, "-z", "--stdin"], input);
    }
  }
}
