import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../../base/errors";
import { statOf, textOf } from "../../base/files";
import type { Buffers, FolderChanges } from "../../changes";
import type { TextCodec } from "../../context";
import { ownGitDir } from "../../git/gitDir";
import { forgetWorktree, linkToGitDir, releaseCommits } from "../../git/worktrees";
import { Base } from "./base";
import { Exchange } from "./exchange";
import { erase } from "./files";
import { copyIncluded, makeWorktree } from "./make";
import type { Records, WorktreeRecord } from "./records";
import { baseFromRefs, forgetDeleted, recreate } from "./recreate";
import { readSaved, restore, save } from "./saved";
import type { Site } from "./site";
import { endGitIn, isOpenElsewhere, programsIn } from "./users";

/** A thread's MCP servers take a moment to end after it is unloaded, and so does the Git of a window that was killed. */
const EXIT_CHECKS = { times: 15, everyMs: 100 };

interface Needs {
  site: Site;
  records: Records;
  changes: FolderChanges;
  buffers: Buffers | undefined;
  codec: TextCodec;
}

/**
 * Takes a worktree from one state to the next. Each state is stored before the work that leads out of it, so that
 * `recover` can tell what a dead window was doing. Run one method at a time.
 */
export class Lifecycle {
  constructor(private readonly needs: Needs) {}

  /** Makes the worktree, brings a saved one back, or rebuilds one that was deleted. A failure leaves nothing behind. */
  async make({ state, startsFrom }: WorktreeRecord, also: string[] = []): Promise<void> {
    const { site, codec, changes } = this.needs;
    if (statOf(site.top)) throw new Error(`Something else is at ${site.top}. Move it away, then try again.`);
    const stored = await Base.read(site.data);
    const base = stored ?? (state === "planned" ? undefined : await baseFromRefs(site));
    const saved = stored && state === "saved" ? await readSaved(site) : undefined;
    // A failure clears Git's record of the site, which alone knows the commits of a worktree that was deleted.
    if (state === "ready") await forgetDeleted(site);
    await this.set({ state: "making", was: state });
    try {
      let remarks: string[] = [];
      if (!base) remarks = await makeWorktree(site, { branch: startsFrom, also, codec });
      else {
        if (saved) await restore(site, base, saved);
        else {
          remarks = (await recreate(site, base, changes)).map((name) => `${name} could not be brought back.`);
        }
        await copyIncluded(site, codec, new Set([...base.worktree.files.keys(), ...(saved?.names ?? [])]));
        await mkdir(site.root, { recursive: true });
        if (!stored) {
          await base.save();
          remarks.unshift(
            `${site.data.dir} was deleted, so only the worktree's commits and Codex's changes are back. Update Worktree brings your uncommitted work in again.`,
          );
        }
      }
      await this.set({
        state: "ready",
        was: undefined,
        remarks,
        setupDue: true,
        losses: undefined,
        usedAt: Date.now(),
      });
    } catch (error) {
      await this.unmake(state);
      throw error;
    }
  }

  /** Saves the work and removes the files. Throws, with a reason that follows "because", if the worktree has to stay. */
  async remove(): Promise<void> {
    const { site, changes } = this.needs;
    if (!statOf(site.top)) {
      await forgetDeleted(site);
      return;
    }
    const exchange = await Exchange.open(site, changes);
    await this.setAside();
    try {
      await save(site, exchange.base, exchange.written);
      await this.set({ state: "saved", losses: await exchange.losses(site.aside) });
    } catch (error) {
      await this.putBack();
      throw error;
    }
    await this.clearAside();
  }

  /** Removes the worktree and all that is saved of it, so that it is only planned again. Throws as `remove` does. */
  async discard({ state }: WorktreeRecord): Promise<void> {
    if (state === "ready" && this.needs.site.isOurs) await this.setAside();
    await this.set({ state: "deleting" });
    await this.finishDeleting();
  }

  /** Finishes or takes back what a dead window had begun. */
  async recover({ state, was = "planned" }: WorktreeRecord): Promise<void> {
    if (state === "making") await this.unmake(was);
    else if (state === "removing") await this.putBack();
    else if (state === "saved") await this.clearAside();
    else if (state === "deleting") await this.finishDeleting();
    await this.needs.site.data.child("scratch").delete();
  }

  /** After the repository has been moved, the worktree's links still lead to where it was. */
  async repair(): Promise<void> {
    const { site } = this.needs;
    const { adminDir } = site;
    const isCut = (dir: string) => textOf(path.join(dir, ".git")).startsWith("gitdir:") && !ownGitDir(dir);
    if (!adminDir || !statOf(site.top)?.isDirectory() || !isCut(site.top)) return;
    for (const prefix of Object.keys((await Base.read(site.data))?.worktree.commits ?? {}).filter(Boolean)) {
      if (isCut(path.join(site.top, prefix))) {
        await linkToGitDir(path.join(site.top, prefix), site.moduleDir(prefix));
      }
    }
    await linkToGitDir(site.top, adminDir);
  }

  /** Why the worktree cannot be removed now, worded to follow "because". */
  async obstacle(): Promise<string | undefined> {
    const { site, changes, buffers } = this.needs;
    if (!site.isOurs) return `what is at ${site.top} is not the worktree that was made there`;
    if (existsSync(path.join(site.adminDir ?? "", "locked"))) return "it is locked in Git";
    if (buffers?.isUnsaved(site.top)) return "one of its files has unsaved edits";
    if (await isOpenElsewhere(site.top, changes.presence)) return "another window has it open";
    const [program] = await this.lingering();
    return program && `${program} is running in it`;
  }

  private async lingering(): Promise<string[]> {
    const { top, aside } = this.needs.site;
    for (let checks = 1; ; checks++) {
      const programs = await programsIn(top, aside);
      if (programs.length === 0 || checks === EXIT_CHECKS.times) return programs;
      await sleep(EXIT_CHECKS.everyMs);
    }
  }

  /** Once it is renamed, nothing can write to it by its path, so what is saved next is all that there is. */
  private async setAside(): Promise<void> {
    const { top, aside } = this.needs.site;
    const obstacle = await this.obstacle();
    if (obstacle) throw new Error(obstacle);
    // What an earlier removal could not delete, such as a container's files, must not be taken for the worktree.
    await erase(aside);
    await this.set({ state: "removing" });
    try {
      await rename(top, aside);
      const [program] = await programsIn(aside);
      if (program) throw new Error(`${program} is running in it`);
    } catch (error) {
      await this.putBack();
      throw ["EBUSY", "EPERM"].includes(errorCode(error) ?? "") ? new Error("a program is using it") : error;
    }
  }

  private async putBack(): Promise<void> {
    const { top, aside } = this.needs.site;
    if (statOf(aside)) await rename(aside, top);
    await this.set({ state: "ready" });
  }

  private async clearAside(): Promise<void> {
    const { site } = this.needs;
    if (site.adminDir) await forgetWorktree(site.commonDir, site.top);
    await erase(site.aside);
  }

  private async unmake(state: WorktreeRecord["state"]): Promise<void> {
    const { site } = this.needs;
    await endGitIn(site.top);
    await this.lingering();
    if (statOf(site.top)?.isDirectory()) await erase(site.top);
    if (state === "planned") return this.finishDeleting();
    await this.clearAside();
    await this.set({ state, was: undefined });
  }

  private async finishDeleting(): Promise<void> {
    const { site } = this.needs;
    await this.clearAside();
    if (ownGitDir(site.repository)) {
      await erase(site.modulesDir);
      await releaseCommits(site.repository, site.name);
    }
    for (const name of await site.data.list()) {
      if (name !== "windows") await erase(path.join(site.data.dir, name));
    }
    await this.set({ state: "planned", was: undefined, setupDue: undefined, remarks: [], losses: undefined });
  }

  private set(change: Partial<WorktreeRecord>): Promise<void> {
    return this.needs.records.set(this.needs.site.name, change);
  }
}
