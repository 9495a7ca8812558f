import path from "node:path";
import { isInside } from "./paths";

/** A worktree's top, and that of the checkout which it was made from. */
export interface Tops {
  top: string;
  repository: string;
}

/** The worktrees of one workspace folder. */
export interface Siblings {
  readonly all: { site: Tops; isPresent: boolean }[];
  holding(file: string): { site: Tops } | undefined;
}

/** The same file under another top. A path that is not under `from` stays as it is. */
export const rebased = (file: string, from: string, to: string) =>
  path.isAbsolute(file) && isInside(from, file) ? path.join(to, path.relative(from, file)) : file;

const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A folder and its worktrees each have a copy of a file. This finds the copy of one of them, by path alone. */
export class Copies {
  constructor(
    private readonly worktrees: () => Siblings = () => ({ all: [], holding: () => undefined }),
    /** Undefined for the folder itself. */
    private readonly here?: Tops,
  ) {}

  get isWorktree(): boolean {
    return !!this.here;
  }

  /** This checkout's copy of a file of the folder or of any worktree. Any other path stays as it is. */
  readonly own = (file: string): string => {
    const original = this.inFolder(file);
    return this.here ? rebased(original, this.here.repository, this.here.top) : original;
  };

  /** The copy in the workspace folder's own checkout. */
  readonly inFolder = (file: string): string => {
    const site = this.worktrees().holding(file)?.site;
    return site ? rebased(file, site.top, site.repository) : file;
  };

  /** The file is another checkout's copy. */
  isForeign(file: string): boolean {
    return path.relative(this.own(file), file) !== "";
  }

  /** Another checkout that is on disk may have a copy of the file. */
  isCopied(file: string): boolean {
    const original = this.inFolder(file);
    return this.worktrees().all.some(
      ({ site, isPresent }) => (isPresent || !!this.here) && isInside(site.repository, original),
    );
  }

  /** Has each path in a text that leads into another checkout lead into this one. */
  ownIn(text: string): string {
    const tops = this.worktrees().all.flatMap(({ site }) => [site.top, site.repository]);
    const others = [...new Set(tops)].filter((top) => this.isForeign(top));
    if (others.length === 0) return text;
    // Programs on Windows write either slash, and either case.
    const names = others.flatMap((top) => [top, top.replaceAll(path.sep, "/")]).map(literal);
    const pattern = String.raw`(?<![\p{L}\p{N}_.-])(?:${names.join("|")})(?!\.?[\p{L}\p{N}_-])`;
    return text.replace(new RegExp(pattern, process.platform === "win32" ? "giu" : "gu"), (top) =>
      path.resolve(this.own(top)),
    );
  }

  /** The same, as seen from the checkout that holds this directory. */
  from(directory: string): Copies {
    return new Copies(this.worktrees, this.worktrees().holding(directory)?.site);
  }
}
