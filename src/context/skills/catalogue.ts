import { Emitter } from "vscode-jsonrpc/node";
import type { Log } from "../../base/log";
import { isInside } from "../../base/paths";
import type { ListedSkill } from "../../protocol/skills";
import type { Link } from "../../server/server";
import type { FileContent, FileReader, Refusal } from "../reader";
import type { Scope } from "../scope";
import type { ConfigStamps, SkillProblem } from "../types";
import { findSkillRoots, type Listing, SkillRegistry } from "./registry";
import { diagnose, forbidsImplicitUse, MAX_SKILL_BYTES, scanRoots } from "./scan";
import { selectSkills, type Skill } from "./select";
import { findUnlisted, type Named } from "./unlisted";

/** A folder's skills: those that Codex lists, and those that we find in roots that we cannot register with it. */
export class SkillCatalogue {
  problems: SkillProblem[] = [];
  private readonly problemsChanged = new Emitter<SkillProblem[]>();
  readonly onProblems = this.problemsChanged.event;
  private readonly registry: SkillRegistry;
  /** Skills are listed anew when a policy file changes, so each is read once for a listing. */
  private readonly policies = new WeakMap<ListedSkill, Promise<boolean>>();
  private lastRead: string[] = [];

  constructor(
    private readonly home: string,
    config: ConfigStamps,
    private readonly reader: FileReader,
    log: Log,
  ) {
    this.registry = new SkillRegistry(home, config, log);
  }

  /** Every skill as it is now. `complete` is false when Codex failed, so that some may be missing. */
  async read(
    link: Link,
    [own, ...others]: [Scope, ...Scope[]],
    allowed: string[],
    { inTurn, ...named }: Named & { inTurn?: boolean } = { text: "" },
  ): Promise<{ skills: Skill[]; complete: boolean; warnings: string[] }> {
    const withRoots = (scope: Scope) => ({ ...scope, ...findSkillRoots(scope, this.home, link.codexHome) });
    const all = [withRoots(own), ...others.map(withRoots)] as const;
    const folders = all.map(({ folder }) => folder);
    // Every thread of a server gets its roots, so one that each checkout has a copy of cannot be among them.
    const shared = all[0].extra.filter((root) => !own.copies.isCopied(root));
    const listing = this.registry.current(link, folders, shared, inTurn);
    const unregistered = all[0].extra.filter((root) => link.attached || !shared.includes(root));
    const permitted = [...allowed, ...all.flatMap((roots) => [...roots.own, ...roots.extra])];

    // To save time, start reading last time's skills while Codex is still listing.
    const reads = new Map<string, Promise<FileContent | Refusal>>();
    const read = (file: string) => {
      const content = reads.get(file) ?? this.reader.read(file, MAX_SKILL_BYTES);
      reads.set(file, content);
      return content;
    };
    for (const file of this.lastRead) void read(file);
    const [{ listings, failures }, scanned] = await Promise.all([
      listing,
      Promise.all(
        all.map(({ folder, extra }) =>
          scanRoots(folder, folder === own.folder ? unregistered : extra, permitted, this.reader),
        ),
      ),
    ]);
    const found = [
      ...listings.map((listing) => ({ ...listing, native: listing.folder === own.folder })),
      ...scanned.map((listing) => ({ ...listing, native: false })),
    ];
    const errors = found
      .flatMap((listing) => (listing.folder === own.folder ? listing.errors : []))
      .filter((error) => permitted.some((root) => isInside(root, error.path)));
    const roots = [...all[0].own, ...all[0].extra];
    const [unlisted] = await Promise.all([
      findUnlisted({ folder: own.folder, found, roots, permitted, named, reader: this.reader }),
      this.report(errors),
    ]);
    const skills = await selectSkills(own.folder, [...found, ...unlisted.listings], permitted, {
      read,
      forbidsImplicitUse: (skill) => this.policyOf(skill),
    });
    this.lastRead = skills.filter(({ content }) => content).map(({ path }) => path);
    return {
      skills,
      complete: failures.length === 0,
      warnings: [...failures, ...[...all, unlisted].flatMap(({ warnings }) => warnings)],
    };
  }

  /** Codex says that its skills have changed, perhaps in a way that no file of theirs shows. */
  changedInCodex(): void {
    this.registry.askAgain();
  }

  dispose(): void {
    this.problemsChanged.dispose();
  }

  private policyOf(skill: ListedSkill): Promise<boolean> {
    const policy = this.policies.get(skill) ?? forbidsImplicitUse(skill.path, this.reader);
    this.policies.set(skill, policy);
    return policy;
  }

  private async report(errors: Listing["errors"]): Promise<void> {
    const problems = await Promise.all(errors.map((error) => diagnose(error, this.reader)));
    if (JSON.stringify(problems) !== JSON.stringify(this.problems)) {
      this.problemsChanged.fire((this.problems = problems));
    }
  }
}
