import { Emitter } from "vscode-jsonrpc/node";
import type { Log } from "../../files/log";
import { isInside } from "../../files/paths";
import type { Link } from "../../server/server";
import type { FileReader } from "../reader";
import type { Scope } from "../scope";
import type { SkillProblem } from "../types";
import { findSkillRoots, SkillRegistry, type Listing } from "./registry";
import { diagnose, scanRoots } from "./scan";
import { selectSkills, type Skill } from "./select";

/** A folder's skills, from Codex and from the roots that Codex cannot be given. */
export class SkillCatalogue {
  problems: SkillProblem[] = [];
  private readonly problemsChanged = new Emitter<SkillProblem[]>();
  readonly onProblems = this.problemsChanged.event;
  private readonly registry: SkillRegistry;

  constructor(
    private readonly home: string,
    private readonly reader: FileReader,
    log: Log,
  ) {
    this.registry = new SkillRegistry(log);
  }

  /** Reloads every skill. `complete` is false when Codex failed, so that some may be missing. */
  async read(
    link: Link,
    [own, ...others]: [Scope, ...Scope[]],
    allowed: string[],
  ): Promise<{ skills: Skill[]; complete: boolean; warnings: string[] }> {
    const withRoots = async (scope: Scope) => ({
      ...scope,
      ...(await findSkillRoots(scope, this.home, link.codexHome)),
    });
    const [first, rest] = await Promise.all([withRoots(own), Promise.all(others.map(withRoots))]);
    const all = [first, ...rest];
    const permitted = [...allowed, ...all.flatMap((roots) => [...roots.own, ...roots.extra])];

    const unregistered = await this.registry.register(link, first.extra);
    const [{ listings, failure }, scanned] = await Promise.all([
      this.registry.list(
        link,
        all.map(({ folder }) => folder),
      ),
      Promise.all(
        (link.attached ? all : rest).map(({ folder, extra }) =>
          scanRoots(folder, extra, permitted, this.reader),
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
    const [skills] = await Promise.all([
      selectSkills(own.folder, found, permitted, this.reader),
      this.report(errors),
    ]);

    const failures = [unregistered ?? [], failure ?? []].flat();
    return {
      skills,
      complete: failures.length === 0,
      warnings: [...failures, ...all.flatMap(({ warnings }) => warnings)],
    };
  }

  dispose(): void {
    this.problemsChanged.dispose();
  }

  private async report(errors: Listing["errors"]): Promise<void> {
    const problems = await Promise.all(errors.map((error) => diagnose(error, this.reader)));
    if (JSON.stringify(problems) !== JSON.stringify(this.problems))
      this.problemsChanged.fire((this.problems = problems));
  }
}
