import { createHash } from "node:crypto";
import path from "node:path";
import { statOf } from "../../base/files";
import { isSamePath, realPath } from "../../base/paths";
import { Store } from "../../base/store";
import { commonDirOf, ownGitDir } from "../../git/gitDir";
import { adminDirOf } from "../../git/worktrees";
import type { WorktreeRecord } from "./records";

/** Our own data lies beside the worktrees, so that saved work is on their disk and outlives the extension. */
export const dataDirOf = (top: string): string => path.join(path.dirname(top), ".data", path.basename(top));

/** Where all the parts of one worktree are. */
export class Site {
  readonly name: string;
  readonly top: string;
  /** Codex's working directory. */
  readonly root: string;
  /** Where it lies while it is being removed, out of every program's way. */
  readonly aside: string;
  /** The top of the workspace folder's own checkout. */
  readonly repository: string;
  readonly data: Store;

  constructor(
    { top, subfolder }: WorktreeRecord,
    readonly folder: string,
    report: Store["report"],
  ) {
    const within = subfolder.split("/").filter(Boolean);
    this.name = path.basename(top);
    this.top = top;
    this.root = path.join(top, ...within);
    this.aside = `${top}.removing`;
    this.repository = path.join(folder, ...within.map(() => ".."));
    this.data = new Store(dataDirOf(top), report);
  }

  get commonDir(): string {
    const dir = commonDirOf(this.repository);
    if (!dir) throw new Error(`${this.repository} is no longer a Git repository.`);
    return dir;
  }

  get adminDir(): string | undefined {
    const dir = commonDirOf(this.repository);
    return dir && adminDirOf(dir, this.top);
  }

  /** The Git directories of its submodules. They stay when it is removed, with their commits and branches. */
  get modulesDir(): string {
    return path.join(this.commonDir, "codex-threads", this.name);
  }

  moduleDir(prefix: string): string {
    return path.join(this.modulesDir, createHash("sha256").update(prefix).digest("hex").slice(0, 12));
  }

  /** What is at its path is the worktree that we made, and not a link or another folder. */
  get isOurs(): boolean {
    return !!statOf(this.top)?.isDirectory() && hasGitDir(this.top, this.adminDir);
  }

  /** The submodule there is the clone that we made. */
  hasOwnModule(prefix: string): boolean {
    return hasGitDir(path.join(this.top, prefix), this.moduleDir(prefix));
  }
}

/** A repository's `.git` may be a link, and Git writes down where that leads. */
function hasGitDir(top: string, expected: string | undefined): boolean {
  const gitDir = ownGitDir(top);
  return !!gitDir && !!expected && isSamePath(realPath(gitDir), realPath(expected));
}
