import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { textOf } from "./disk";

const alwaysIgnored = new Set([".git", ".hg", ".svn", ".jj"]);
const DEFAULT_RULES = "node_modules/\n.venv/\n__pycache__/\n";

/** The ignore rules in force in one folder: its own, then those of the folders above, up to the root. */
export class Rules {
  private matcher: Ignore | undefined;

  private constructor(
    private readonly dir: string,
    readonly text: string,
    private readonly outer?: Rules,
  ) {}

  static defaults(root: string): Rules {
    return new Rules(root, DEFAULT_RULES);
  }

  /** The rules for a folder within this one, given the names in it. */
  within(dir: string, names: string[]): Rules {
    const text = [
      names.includes(".git") ? textOf(path.join(dir, ".git", "info", "exclude")) : "",
      names.includes(".gitignore") ? textOf(path.join(dir, ".gitignore")) : "",
    ].join("\n");
    return text === "\n" ? this : new Rules(dir, text, this);
  }

  ignores(file: string, isFolder: boolean): boolean {
    if (alwaysIgnored.has(path.basename(file))) return true;
    this.matcher ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(this.text);
    const { ignored, unignored } = this.matcher.test(path.relative(this.dir, file) + (isFolder ? "/" : ""));
    return ignored || (!unignored && (this.outer?.ignores(file, isFolder) ?? false));
  }
}
