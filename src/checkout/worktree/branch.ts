import { errorMessage } from "../../base/errors";
import { resolve } from "../../git/refs";
import { readStatus } from "../../git/status";
import { patientGit } from "../../git/worktrees";
import type { Records } from "./records";
import type { Site } from "./site";

interface Needs {
  site: Site;
  records: Records;
}

/** The branch that keeps a worktree's commits. It is not checked out there, so that it can be in the folder. */
export class Branch {
  constructor(private readonly needs: Needs) {}

  get name(): string | undefined {
    const { records, site } = this.needs;
    return records.get(site.name).branch;
  }

  /** Why a new branch cannot have this name. */
  async whyNot(name: string): Promise<string | undefined> {
    if (!name) return "The branch needs a name.";
    // Git would expand `@{-1}` and the like to the name of another branch.
    const checked = await this.git.run("check-ref-format", "--branch", name).catch(() => "");
    if (checked.trim() !== name || name === "@") {
      return "Git does not allow this name. Leave out spaces, “..” and the characters ~^:?*[\\.";
    }
    const taken = (await this.git.run("for-each-ref", "--format=%(refname:strip=2)", "refs/heads")).split(
      "\n",
    );
    if (taken.includes(name)) return `There is a branch “${name}” already.`;
    const clash = taken.find((each) => each.startsWith(`${name}/`) || name.startsWith(`${each}/`));
    return clash && `Git cannot have this name beside the branch “${clash}”.`;
  }

  /** Makes it at the worktree's `HEAD`. Resolves with the names of the changed files that it does not have. */
  async create(name: string): Promise<string[]> {
    const { records, site } = this.needs;
    await this.git.run("branch", "--no-track", "--", name, "HEAD");
    await records.set(site.name, { branch: name });
    return (await readStatus(this.git)).changed;
  }

  /** Moves it on to the worktree's `HEAD`. If it has to stay, resolves with a reason that follows "because". */
  async advance(name: string): Promise<string | undefined> {
    const { git } = this;
    const ref = `refs/heads/${name}`;
    const [tip] = await resolve(git, ref);
    if (!tip) {
      await this.needs.records.set(this.needs.site.name, { branch: undefined });
      return "it has been deleted or renamed";
    }
    if (Number(await git.run("rev-list", "--count", tip, "--not", "HEAD")) > 0) {
      return "it has commits that the worktree does not";
    }
    const place = (await git.run("for-each-ref", "--format=%(worktreepath)", ref)).trim();
    if (place) return `it is checked out in ${place}`;
    // Unlike `update-ref`, this also refuses a branch that is being rebased.
    return git.run("branch", "--no-track", "--force", "--", name, "HEAD").then(() => undefined, errorMessage);
  }

  private get git() {
    return patientGit(this.needs.site.top);
  }
}
