import path from "node:path";
import { isInside } from "../../base/paths";
import { ownGitDir, topOf } from "../../git/gitDir";
import { Repository } from "../../git/repository";
import { Rules } from "./rules";

/** The rules and the repository that hold in a folder. */
export interface Place {
  rules: Rules;
  repository: Repository | undefined;
}

/** A repository's folder, and the commit that it was on. */
export interface Head {
  folder: string;
  commit: string;
}

/** What Git did between two scans. */
export interface GitActivity {
  /** Where HEAD was at the first of them, in the innermost repository that holds the file. */
  headOf(file: string): Head | undefined;
  /** Whether HEAD, the stash or what is staged has changed there. */
  changedAround(file: string): boolean;
}

export const relativeTo = ({ folder }: Repository, file: string): string =>
  file.slice(path.join(folder, path.sep).length).replaceAll(path.sep, "/");

/** The repository around one root, and those within it. */
export class Repositories {
  private readonly byFolder = new Map<string, Repository>();
  /** How each stood when the latest full scan reached it. */
  private seen = new Map<Repository, { revision: number; commit: string | undefined }>();
  private seenNow: typeof this.seen = new Map();

  constructor(private readonly root: string) {}

  /**
   * Only this one is trusted to keep its blobs. The sandbox protects its Git directory, but lets a command delete a
   * nested repository together with its files.
   */
  get outermost(): Repository | undefined {
    return this.byFolder.get(this.root);
  }

  /** Begins a scan. */
  async atRoot(): Promise<Place> {
    const { root } = this;
    this.seenNow = new Map();
    const top = topOf(root);
    const repository = await this.open(root, top && ownGitDir(top));
    const excludes = repository?.excludes ?? "";
    const rules = top && top !== root ? Rules.below(top, excludes, root) : Rules.atTop(root, excludes);
    return { repository, rules };
  }

  /** For a folder within the root that has a `.git`. */
  async at(dir: string): Promise<Place | undefined> {
    const repository = await this.open(dir, ownGitDir(dir));
    return repository && { repository, rules: Rules.atTop(dir, repository.excludes) };
  }

  /** Ends a scan. Git is asked again, since a command of its may have been writing the files that the scan saw. */
  async activity(wasFullScan: boolean): Promise<GitActivity> {
    const { seen, seenNow } = this;
    const repositories = [...seenNow].map(async ([repository, now]) => {
      await repository.refresh();
      const { revision, commit } = seen.get(repository) ?? now;
      return { folder: repository.folder, commit, changed: revision !== repository.revision };
    });
    const innermostFirst = (await Promise.all(repositories)).sort(
      (a, b) => b.folder.length - a.folder.length,
    );
    if (wasFullScan) this.seen = seenNow;
    const around = (file: string) => innermostFirst.find(({ folder }) => isInside(folder, file));
    return {
      changedAround: (file) => around(file)?.changed ?? false,
      headOf(file) {
        const { folder, commit } = around(file) ?? {};
        return folder && commit !== undefined ? { folder, commit } : undefined;
      },
    };
  }

  private async open(folder: string, gitDir: string | undefined): Promise<Repository | undefined> {
    const known = this.byFolder.get(folder);
    this.byFolder.delete(folder);
    if (!gitDir) return undefined;
    const repository = known?.gitDir === gitDir ? known : new Repository(folder, gitDir);
    this.byFolder.set(folder, repository);
    await repository.refresh();
    this.seenNow.set(repository, { revision: repository.revision, commit: repository.head });
    return repository;
  }
}
