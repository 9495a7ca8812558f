import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { textOf } from "../../base/files";
import { ancestry } from "../../base/paths";

/** Never looked at. */
export const skippedNames = new Set([".git", ".hg", ".svn", ".jj", ".DS_Store"]);
/** Ignored unless a rule brings them back, and too large to be worth listing. */
export const dependencyFolders = new Set(["node_modules", ".venv", "__pycache__"]);

const DEFAULT_RULES = [...dependencyFolders].map((name) => `${name}/`).join("\n");

const MAX_MATCHERS = 2000;
/** By the text of the rules. A matcher remembers its verdicts, which is what makes later scans quick. */
const matchers = new Map<string, Ignore>();

function matcherFor(text: string): Ignore {
  const matcher = matchers.get(text) ?? ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  if (matchers.size >= MAX_MATCHERS) matchers.clear();
  matchers.set(text, matcher);
  return matcher;
}

/** The ignore rules in force in one folder: its own, then those of the folders above. */
export class Rules {
  private readonly matcher: Ignore;
  private readonly prefixLength: number;

  private constructor(
    dir: string,
    text: string,
    private readonly outer?: Rules,
    private readonly foldersOnly = false,
  ) {
    this.matcher = matcherFor(text);
    this.prefixLength = path.join(dir, path.sep).length;
  }

  /** For the top of a repository. `excludes` are the rules that Git keeps outside its working tree. */
  static atTop(dir: string, excludes = ""): Rules {
    return new Rules(dir, `${DEFAULT_RULES}\n${excludes}`);
  }

  /**
   * For a root that lies deeper in a repository. The rules from above apply to folders only: they name build output,
   * but a dotfiles repository in the user's home would otherwise ignore every file.
   */
  static below(top: string, excludes: string, root: string): Rules {
    const dirs = ancestry(root).slice(ancestry(top).length - 1, -1);
    const rules = dirs.reduce(
      (outer, dir) => new Rules(dir, rulesIn(dir), outer, true),
      new Rules(top, excludes, Rules.atTop(top), true),
    );
    return rules.ignores(root, true) ? Rules.atTop(root) : rules;
  }

  /** Adds a folder's `.gitignore`. */
  within(dir: string): Rules {
    return new Rules(dir, rulesIn(dir), this);
  }

  ignores(file: string, isFolder: boolean): boolean {
    if (isFolder || !this.foldersOnly) {
      const { ignored, unignored } = this.matcher.test(file.slice(this.prefixLength) + (isFolder ? "/" : ""));
      if (ignored || unignored) return ignored;
    }
    return this.outer?.ignores(file, isFolder) ?? false;
  }
}

const rulesIn = (dir: string) => textOf(path.join(dir, ".gitignore"));
