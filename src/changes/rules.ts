import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { textOf } from "../base/files";
import { ancestry } from "../base/paths";
import { isRepository } from "../git/head";

const alwaysIgnored = new Set([".git", ".hg", ".svn", ".jj"]);
const DEFAULT_RULES = "node_modules/\n.venv/\n__pycache__/\n";

/** The ignore rules in force in one folder: its own, then those of the folders above. */
export class Rules {
  /** Two `Rules` with the same signature ignore the same files. */
  readonly signature: string;
  private matcher: Ignore | undefined;

  private constructor(
    private readonly dir: string,
    private readonly text: string,
    private readonly outer?: Rules,
    private readonly foldersOnly = false,
  ) {
    this.signature = `${outer?.signature ?? ""}\0${dir}\0${text}`;
  }

  /**
   * The rules that a root inherits. An enclosing repository's rules apply to folders only: they name build
   * output, but a dotfiles repository in the user's home would otherwise ignore every file.
   */
  static above(root: string): Rules {
    const defaults = new Rules(root, DEFAULT_RULES);
    const dirs = ancestry(root);
    const top = dirs.findLastIndex(isRepository);
    const rules = dirs
      .slice(top, -1)
      .reduce((outer, dir) => new Rules(dir, rulesIn(dir), outer, true), defaults);
    return rules.ignores(root, true) ? defaults : rules;
  }

  /** The rules for a folder within this one, given the names in it. */
  within(dir: string, names: string[]): Rules {
    const hasOwn = names.includes(".git") || names.includes(".gitignore");
    return hasOwn ? new Rules(dir, rulesIn(dir), this) : this;
  }

  ignores(file: string, isFolder: boolean): boolean {
    if (alwaysIgnored.has(path.basename(file))) return true;
    const outerVerdict = () => this.outer?.ignores(file, isFolder) ?? false;
    if (file === this.dir || (this.foldersOnly && !isFolder)) return outerVerdict();
    this.matcher ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(this.text);
    const { ignored, unignored } = this.matcher.test(path.relative(this.dir, file) + (isFolder ? "/" : ""));
    return ignored || (!unignored && outerVerdict());
  }
}

const rulesIn = (dir: string) =>
  [path.join(".git", "info", "exclude"), ".gitignore"].map((name) => textOf(path.join(dir, name))).join("\n");
