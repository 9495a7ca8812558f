import path from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { errorMessage } from "../../base/errors";
import type { Log } from "../../base/log";
import { isInside, realPath } from "../../base/paths";
import { FileVersions } from "../../base/stamps";
import type { ListedSkill } from "../../protocol/skills";
import type { Link } from "../../server/server";
import { entriesOf, foldersBetween, isHomeOrAbsolute, resolveEntry, type Scope } from "../scope";
import type { ConfigStamps } from "../types";
import { stampSkills } from "./stamp";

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
    const real = realPath(scope.copies.own(realPath(resolveEntry(entry, scope.folder, home))));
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

/** One answer of Codex's, which may still be on its way. */
interface Answer {
  /** The files as they were before Codex was asked. Undefined if they cannot vouch for the answer. */
  stamp: string | undefined;
  /** Codex has reported a change since. */
  outdated: boolean;
  result: Promise<{ listings: Listing[]; failure?: string }>;
}

/**
 * The roots that each server has, which all the checkouts of its folder share. Null after a request that is pending
 * or failed, so that they are sent again.
 */
const registrations = new WeakMap<Link, { roots: string | null; inOrder: LimitFunction }>();

/** Keeps Codex's skill roots registered, and has it reload its skills when their files have changed. */
export class SkillRegistry {
  /** Used when Codex fails to list, so that the skills that we turned off stay off. */
  private readonly lastListed = new Map<string, Listing>();

  private readonly versions = new FileVersions();
  /** By the folders that were asked for. They hold only for one server, and until its roots change. */
  private readonly answers = new Map<string, Answer>();
  private answeredBy: Link | undefined;
  private answeredUnder = "";

  constructor(
    private readonly home: string,
    private readonly config: ConfigStamps,
    private readonly log: Log,
  ) {}

  /** The skills of the folders, under these roots. A failure is a warning, and is tried again next time. */
  async current(link: Link, folders: string[], extraRoots: string[], inTurn = false) {
    const unregistered = await this.register(link, extraRoots);
    const { listings, failure } = await this.answer(link, folders, extraRoots, inTurn);
    return { listings, failures: [unregistered ?? [], failure ?? []].flat() };
  }

  askAgain(): void {
    for (const answer of this.answers.values()) answer.outdated = true;
  }

  private async answer(
    link: Link,
    folders: string[],
    extraRoots: string[],
    inTurn: boolean,
  ): Answer["result"] {
    const stamp = await this.stamp(link, folders, extraRoots);
    const roots = extraRoots.join("\n");
    if (this.answeredBy !== link || this.answeredUnder !== roots) this.answers.clear();
    [this.answeredBy, this.answeredUnder] = [link, roots];
    const key = folders.join("\0");
    const last = this.answers.get(key);
    // Where the files cannot vouch for an answer, a reload for every tool call would cost too much.
    const unchanged = !!last && (stamp === undefined ? inTurn : last.stamp === stamp);
    if (unchanged && !last.outdated) return last.result;

    // What Codex holds for other sets of folders is about to be replaced too.
    if (last && !unchanged) this.answers.clear();
    // Without a reload Codex answers from what it holds, which is only right once the last reload has ended.
    const forceReload = !unchanged || !!(await last.result).failure;
    const answer: Answer = { stamp, outdated: false, result: this.list(link, folders, forceReload) };
    this.answers.set(key, answer);
    const result = await answer.result;
    // A file that changed while Codex was reading could change back, and the stamp would then fit a wrong answer.
    if (result.failure ?? stamp !== (await this.stamp(link, folders, extraRoots))) answer.stamp = undefined;
    return result;
  }

  private async stamp(link: Link, folders: string[], extraRoots: string[]): Promise<string | undefined> {
    // A server of the user's own may have roots that we do not know.
    if (link.attached) return undefined;
    const { home, config, versions } = this;
    const places = { folders, extraRoots, home, codexHome: link.codexHome, configFolders: config.folders };
    const files = await stampSkills(places, versions);
    return files && config.stamp(folders) + files;
  }

  private register(link: Link, extraRoots: string[]): Promise<string | undefined> {
    const registration = registrations.get(link) ?? { roots: "", inOrder: pLimit(1) };
    registrations.set(link, registration);
    return registration.inOrder(async () => {
      const wanted = extraRoots.join("\n");
      // Roots apply to the whole Codex process, so we leave them alone on a server that the user runs.
      if (link.attached || registration.roots === wanted) return undefined;
      registration.roots = null;
      this.answers.clear();
      try {
        await link.connection.request("skills/extraRoots/set", { extraRoots });
        registration.roots = wanted;
        return undefined;
      } catch (error) {
        return this.warn("The skill roots could not be registered", error);
      }
    });
  }

  private async list(link: Link, folders: string[], forceReload: boolean): Answer["result"] {
    try {
      const { data } = await link.connection.request("skills/list", { cwds: folders, forceReload });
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
