import path from "node:path";
import pLimit from "p-limit";
import { errorMessage } from "../../base/errors";
import type { Log } from "../../base/log";
import { isInside, realPath } from "../../base/paths";
import type { ListedSkill } from "../../protocol/skills";
import type { Link } from "../../server/server";
import { entriesOf, foldersBetween, isHomeOrAbsolute, resolveEntry, type Scope } from "../scope";

export interface SkillRoots {
  /** Real paths of the folders in which Codex looks by itself. */
  own: string[];
  /** Real paths of `codexThreads.skillRoots`. */
  extra: string[];
  warnings: string[];
}

export interface Listing {
  folder: string;
  skills: ListedSkill[];
  errors: { path: string; message: string }[];
}

/** A folder's skill roots, without those that the workspace's settings or links place outside the workspace. */
export function findSkillRoots(scope: Scope, home: string, codexHome: string): SkillRoots {
  const inWorkspace = foldersBetween(scope.root, scope.folder).flatMap((dir) =>
    [".agents", ".codex"].map((name) => path.join(dir, name, "skills")),
  );
  const ofUser = [path.join(home, ".agents"), codexHome].map((dir) => path.join(dir, "skills"));
  const configured = entriesOf(scope, "skillRoots").map(({ entry, trusted }) => {
    const real = realPath(resolveEntry(entry, scope.folder, home));
    return { entry, real, permitted: trusted || (!isHomeOrAbsolute(entry) && isInside(scope.root, real)) };
  });
  return {
    own: [...inWorkspace.map(realPath).filter((real) => isInside(scope.root, real)), ...ofUser.map(realPath)],
    extra: configured.filter(({ permitted }) => permitted).map(({ real }) => real),
    warnings: configured
      .filter(({ permitted }) => !permitted)
      .map(
        ({ entry }) =>
          `"${entry}" in codexThreads.skillRoots is ignored: only a ~ or absolute path in your user settings may lead outside the workspace.`,
      ),
  };
}

/** Keeps Codex's skill roots registered, and asks it for its skills. */
export class SkillRegistry {
  /** The roots that each server has. Null after a request that is pending or failed, so that they are sent again. */
  private readonly registered = new WeakMap<Link, string | null>();
  private readonly inOrder = pLimit(1);
  /** Used when Codex fails to list, so that the skills that we turned off stay off. */
  private readonly lastListed = new Map<string, Listing>();

  constructor(private readonly log: Log) {}

  /** Reloads the skills of the folders, under these roots. A failure is a warning, and is tried again next time. */
  async reload(link: Link, folders: string[], extraRoots: string[]) {
    const unregistered = await this.register(link, extraRoots);
    const { listings, failure } = await this.list(link, folders);
    return { listings, failures: [unregistered ?? [], failure ?? []].flat() };
  }

  private register(link: Link, extraRoots: string[]): Promise<string | undefined> {
    return this.inOrder(async () => {
      const wanted = extraRoots.join("\n");
      const current = this.registered.has(link) ? this.registered.get(link) : "";
      // Roots apply to the whole Codex process, so we leave them alone on a server that the user runs.
      if (link.attached || current === wanted) return undefined;
      this.registered.set(link, null);
      try {
        await link.connection.request("skills/extraRoots/set", { extraRoots });
        this.registered.set(link, wanted);
        return undefined;
      } catch (error) {
        return this.warn("The skill roots could not be registered", error);
      }
    });
  }

  private async list(link: Link, folders: string[]): Promise<{ listings: Listing[]; failure?: string }> {
    try {
      const { data } = await link.connection.request("skills/list", { cwds: folders, forceReload: true });
      const listings = folders.map((folder, index) => ({ skills: [], errors: [], ...data[index], folder }));
      for (const listing of listings) this.lastListed.set(listing.folder, listing);
      return { listings };
    } catch (error) {
      const listings = folders.flatMap((folder) => this.lastListed.get(folder) ?? []);
      return { listings, failure: this.warn("Skills could not be reloaded", error) };
    }
  }

  private warn(what: string, error: unknown): string {
    const warning = `${what} (${errorMessage(error)}). The next message tries again.`;
    this.log.warn(warning);
    return warning;
  }
}
