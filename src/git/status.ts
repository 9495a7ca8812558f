import type { Git } from "./git";
import { SUBMODULE } from "./trees";

/** How one repository's files stand against its `HEAD`. Names are paths from its top, and a folder's ends in a slash. */
export interface Status {
  /** "" before the first commit. */
  head: string;
  branch: string | undefined;
  /** Changed, deleted or untracked. A folder among them is a repository of its own. */
  changed: string[];
  /** Git does not report their every change: it is told to assume none, or a filter may strip it. */
  unwatched: string[];
  /** Outside a sparse checkout, if they are missing. */
  skipped: Set<string>;
  ignored: string[];
  /** The commit that is staged for each submodule. */
  submodules: Map<string, string>;
  hasStaged: boolean;
}

const STATUS = ["--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"];
const ALL_FILES = ["--untracked-files=all", "--ignored=matching"];
/** Git LFS gives back the very bytes that it was given. */
const FILTERED = [":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)"];
/** How many fields come before the name, by a row's first character. */
const fields: Record<string, number> = { "1": 8, u: 10, "?": 1, "!": 1 };

/** It writes nothing, not even fresh stamps to the index. */
export async function readStatus(git: Git): Promise<Status> {
  const [rows, index, filtered] = await Promise.all([
    git.paths("status", ...STATUS, ...ALL_FILES),
    git.run("ls-files", "-z", "-v", "--stage"),
    git.paths("ls-files", "--", ...FILTERED),
  ]);
  const header = (name: string, unless: string) => {
    const value = rows.find((row) => row.startsWith(`# branch.${name} `))?.split(" ")[2];
    return value === unless ? undefined : value;
  };
  const named = (kinds: string) =>
    rows.flatMap((row) =>
      kinds.includes(row.charAt(0)) ? row.split(" ").slice(fields[row.charAt(0)]).join(" ") : [],
    );
  const status: Status = {
    head: header("oid", "(initial)") ?? "",
    branch: header("head", "(detached)"),
    changed: named("1u?"),
    unwatched: filtered,
    skipped: new Set(),
    ignored: named("!"),
    submodules: new Map(),
    hasStaged: rows.some((row) => /^(1 [^.]|u )/.test(row)),
  };
  for (const [, tag = "", mode, id = "", name = ""] of index.matchAll(/(.) (\d+) (\w+) \d\t([^\0]+)\0/g)) {
    if (mode === SUBMODULE) status.submodules.set(name, id);
    else if (/[a-zS]/.test(tag)) status.unwatched.push(name);
    if (/s/i.test(tag)) status.skipped.add(name);
  }
  return status;
}
