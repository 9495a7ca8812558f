import { errorMessage } from "../../base/errors";
import type { Checkout } from "../../checkout/checkout";
import { Git } from "../../git/git";
import { plural } from "../../messages/words";
import { warningNote } from "../transcript/asides";
import type { Timeline } from "../transcript/timeline";

interface Needs {
  checkout: Pick<Checkout, "worktree">;
  timeline: Pick<Timeline, "note">;
}

/** Sees that a commit reaches a branch, which in a worktree it does not by itself, and tells the user where it is. */
export class Branching {
  /** The branch that the user has asked for. It is made once the thread's changes are committed. */
  wanted: string | undefined;

  constructor(private readonly needs: Needs) {}

  /** Where a commit in this repository would go. */
  async destination(top: string): Promise<string> {
    const { worktree } = this.needs.checkout;
    const current = await checkedOutIn(top);
    if (top !== worktree?.site.top) return current ?? "detached HEAD";
    return this.wanted ? `new branch ${this.wanted}` : (current ?? worktree.branch.name ?? "the worktree");
  }

  /** Never rejects, since the commit has been made. */
  async committed(top: string): Promise<void> {
    if (top !== this.needs.checkout.worktree?.site.top) return;
    if (this.wanted) return this.create();
    await this.advance(top).catch((error: unknown) =>
      this.warn(`The commit is only in the worktree: ${errorMessage(error)}`),
    );
  }

  /** Makes the wanted branch, if there is one. Never rejects. */
  async create(): Promise<void> {
    const [name, branch] = [this.wanted, this.needs.checkout.worktree?.branch];
    this.wanted = undefined;
    if (!name || !branch) return;
    try {
      const left = (await branch.create(name)).length;
      const rest = left > 0 ? ` Uncommitted changes in ${plural(left, "file")} are not on it.` : "";
      this.tell(`Created the branch ${name}.${rest}`);
    } catch (error) {
      this.warn(`The work is only in the worktree, since no branch was made: ${errorMessage(error)}`);
    }
  }

  private async advance(top: string): Promise<void> {
    const branch = this.needs.checkout.worktree?.branch;
    const name = branch?.name;
    if (await checkedOutIn(top)) return;
    if (!name) {
      return this.tell("The commit is in the worktree, on no branch. “Create Branch…” puts it on one.");
    }
    const reason = await branch.advance(name);
    if (reason) this.warn(`The commit is not on the branch ${name}, because ${reason}.`);
  }

  private warn(text: string): void {
    this.needs.timeline.note(warningNote(text));
  }

  private tell(text: string): void {
    this.needs.timeline.note({ kind: "note", icon: "git-branch", text });
  }
}

const checkedOutIn = async (top: string) =>
  (await new Git(top).run("branch", "--show-current")).trim() || undefined;
