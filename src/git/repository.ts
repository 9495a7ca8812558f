import { createHash } from "node:crypto";
import { homedir } from "node:os";
import path from "node:path";
import { isRecent, statOf, textOf } from "../base/files";
import { Git } from "./git";
import { resolve } from "./refs";
import { Staged } from "./staged";

/** What Git says about one folder of a repository. It only reads, and none of its commands runs a filter. */
export class Repository {
  readonly git: Git;
  /** Undefined while Git cannot be asked, for example because it is not installed. */
  head: string | undefined;
  staged = new Staged();
  /** Counts the times that HEAD, the stash or what is staged was found changed. */
  revision = 0;
  private stash: string | undefined;
  private commonDir: string;
  private globalExcludes = "";
  private stamps: { refs?: string | undefined; index?: string | undefined } = {};

  constructor(
    readonly folder: string,
    readonly gitDir: string,
  ) {
    this.git = new Git(folder);
    this.commonDir = gitDir;
  }

  get indexFile(): string {
    return path.join(this.gitDir, "index");
  }

  /** Differs whenever the index is written. Undefined while that could still go unnoticed. */
  get indexStamp(): string | undefined {
    return stampOf([this.indexFile]);
  }

  /** The ignore rules that lie outside the working tree, weakest first. */
  get excludes(): string {
    return [this.globalExcludes, path.join(this.commonDir, "info", "exclude")].map(textOf).join("\n");
  }

  /** Asks Git again, unless its folders show that nothing has happened. Never rejects. */
  async refresh(): Promise<void> {
    // Git changes a ref or the index by way of a lock file, which moves the time of the folder that holds it.
    const folders = [this.gitDir, this.commonDir].flatMap((dir) =>
      ["", "refs", "reftable"].map((name) => path.join(dir, name)),
    );
    const before = this.state;
    try {
      const old = this.stamps;
      const { refs, index } = (this.stamps = { refs: stampOf(folders), index: this.indexStamp });
      await Promise.all([
        (!refs || refs !== old.refs) && this.readRefs(),
        (!index || index !== old.index) && this.readIndex(),
      ]);
    } catch {
      [this.head, this.stash, this.staged] = [undefined, undefined, new Staged()];
    }
    if (this.state !== before) this.revision++;
  }

  private get state(): string {
    return [this.head, this.stash, this.staged.digest].join();
  }

  private async readRefs(): Promise<void> {
    const configHome = process.env.XDG_CONFIG_HOME ?? path.join(homedir(), ".config");
    const usual = path.join(configHome, "git", "ignore");
    const [commits, commonDir, excludes] = await Promise.all([
      resolve(this.git, "HEAD", "refs/stash"),
      this.git.run("rev-parse", "--git-common-dir"),
      this.git.run("config", "--type=path", `--default=${usual}`, "--get", "core.excludesFile"),
    ]);
    const [head, latestStash] = commits;
    // Any entry of the stash can be popped, and the latest then stays.
    const stash = latestStash && (await this.git.run("rev-list", "--walk-reflogs", "refs/stash", "--"));
    [this.head, this.stash] = [head, stash];
    this.commonDir = path.resolve(this.folder, commonDir.trim());
    this.globalExcludes = path.resolve(this.folder, excludes.trim());
  }

  private async readIndex(): Promise<void> {
    const listing = await this.git.bytes(["ls-files", "-z", "-v", "--stage"]);
    const digest = createHash("sha256").update(listing).digest("hex");
    if (digest !== this.staged.digest) this.staged = new Staged(digest, listing.toString());
  }
}

/** Undefined if a change could still go unnoticed. */
function stampOf(files: string[]): string | undefined {
  const all = files.map(statOf);
  return all.some((stats) => stats && isRecent(stats))
    ? undefined
    : `@${all.map((stats) => stats?.ctimeMs).join()}`;
}
