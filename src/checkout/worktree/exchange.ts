import path from "node:path";
import { displayPath } from "../../base/paths";
import {
  contentOf,
  type FileStep,
  type FolderChanges,
  isFolder,
  type Step,
  type TransferOptions,
  type UndoOutcome,
  type Version,
} from "../../changes";
import { gitOfCheckout, refOf } from "../../git/worktrees";
import { Base, type Side, type TransferredFile } from "./base";
import { type Differences, differences, isSame, versionsInBase, withFolders } from "./differences";
import { namesUnder } from "./files";
import type { Losses } from "./records";
import { followRenames } from "./renames";
import type { Site } from "./site";
import { describeStray } from "./survey";

const LISTED_FILES = 20;

/** `leftOut` has a sentence for each thing that cannot be carried over. */
export type ExchangeOutcome = UndoOutcome & { id: string; leftOut: string[] };

export interface UpdateOptions extends TransferOptions {
  /** The folder's files that Apply conflicts with. Their conflicts are to be settled in the worktree. */
  resolving?: string[];
}

const TRANSFER_KEY = "worktree:";
/** The key under which the log has a worktree's Applies and Updates. */
export const transferKey = (worktree: string): string => TRANSFER_KEY + worktree;

/** Merges a worktree's work into its folder, and the folder's into it. Run one method at a time. */
export class Exchange {
  private constructor(
    private readonly site: Site,
    private readonly changes: FolderChanges,
    readonly base: Base,
  ) {}

  static async open(site: Site, changes: FolderChanges): Promise<Exchange> {
    const base = await Base.read(site.data);
    if (!base) {
      throw new Error(
        `The record of what the worktree began with is gone. Its files are still in ${site.top}.`,
      );
    }
    const exchange = new Exchange(site, changes, base);
    await exchange.followLog();
    return exchange;
  }

  /** `whole` refuses if anything would be left out. */
  async apply(
    options: TransferOptions,
    { id, whole }: { id: string; whole?: boolean },
  ): Promise<ExchangeOutcome> {
    await this.forgetDiscarded();
    const work = await differences(this.site, this.base, "worktree", this.site.top, { also: this.written });
    const [stray] = work.strays;
    if (whole && stray) throw new Error(`${stray.name} cannot come along, because ${stray.reason}.`);
    return this.transfer("worktree", id, work, options);
  }

  async update({ resolving = [], ...options }: UpdateOptions, id: string): Promise<ExchangeOutcome> {
    const { site, base } = this;
    await this.forgetDiscarded();
    const news = await differences(site, base, "folder", site.repository);
    // These are merged from the base that Apply went by, which is another if the worktree began from a branch.
    const names = resolving.map((file) => displayPath(site.repository, file));
    for (const [name, before] of await versionsInBase(site, base, "worktree", names)) {
      const after = await base.versionAt(site.repository, name);
      base.folder.files.set(name, before);
      if (!isSame(before, after)) news.steps.set(name, { before, after });
    }
    return this.transfer("folder", id, news, options);
  }

  /** `top` is where the worktree's files are just now. */
  async losses(top = this.site.top): Promise<Losses> {
    await this.forgetDiscarded();
    const { steps, strays, found } = await differences(this.site, this.base, "worktree", top, {
      also: this.written,
      copy: false,
    });
    const names = [...steps.keys(), ...strays.map(({ name }) => name)].sort();
    let commits = 0;
    for (const [prefix, start] of Object.entries(this.base.worktree.commits)) {
      if (!found.repositories.has(prefix)) continue;
      // A submodule's branches would go with it.
      const kept = prefix ? ["--remotes"] : ["--branches", "--tags", "--remotes"];
      const theirs = [start, refOf(this.site.name, "followed"), ...kept];
      const git = gitOfCheckout(path.join(top, prefix));
      commits += Number(await git.run("rev-list", "--count", "--ignore-missing", "HEAD", "--not", ...theirs));
    }
    return { files: names.slice(0, LISTED_FILES), fileCount: names.length, commits };
  }

  /** A thread's changes have left the folder for the worktree, so the base loses them too and Apply brings them back. */
  async tookOut(id: string, steps: FileStep[]): Promise<void> {
    const { site, base } = this;
    if (base.transfers.some((each) => each.id === id)) return;
    const nameOf = (file: string) => displayPath(site.repository, file);
    const { files } = base.worktree;
    const load = async (names: string[]) => {
      for (const [name, version] of await versionsInBase(site, base, "worktree", names)) {
        files.set(name, version);
      }
    };
    const touched = [];
    for (const name of steps.map(({ from, path }) => nameOf(from ?? path))) {
      touched.push([name, ...(await namesUnder(site.top, name))]);
    }
    await load(touched.flat());

    for (const { from, path: file, ...step } of steps) {
      const name = nameOf(file);
      if (from) {
        renameIn(files, nameOf(from), name);
        continue;
      }
      for (const hash of [step.before, step.after].map(contentOf)) {
        if (hash) await base.objects.put(await this.changes.read(hash));
      }
      files.set(name, await base.carry(step, files.get(name) ?? null));
    }
    base.folder.files = new Map(files);
    base.transfers.push({ id, from: "folder", at: Date.now(), files: [] });
    await base.save();
  }

  /** The transfer stays as it is now, whatever the log says of it later. */
  async close(id: string): Promise<void> {
    this.base.transfers = this.base.transfers.filter((each) => each.id !== id);
    await this.base.save();
  }

  /** The files that turns have written in the worktree. Git does not list those that it ignores. */
  get written(): string[] {
    const { top } = this.site;
    return this.changes
      .standingIn(top)
      .flatMap(({ path, after }) => (isFolder(after) ? [] : displayPath(top, path)));
  }

  /** The log alone knows which files a transfer has reached, after a crash too, and which have been undone since. */
  private async followLog(): Promise<void> {
    const { site, base, changes } = this;
    await changes.transfers.refresh();
    let hasChanged = false;
    for (const { id, from, files } of base.transfers) {
      const standing = changes.transfers.standing(id);
      for (const file of standing ? files.filter(({ written }) => written) : []) {
        const stands = !!standing?.has(
          path.join(from === "worktree" ? site.repository : site.top, file.renamed ?? file.name),
        );
        hasChanged ||= stands !== file.stands;
        await base.setStanding(file, stands);
      }
    }
    if (hasChanged) await base.save();
  }

  /** What the folder has thrown away counts as never applied. An Update would otherwise take it out of the worktree too. */
  private async forgetDiscarded(): Promise<void> {
    const { site, base, changes } = this;
    const pathOf = (file: TransferredFile) => path.join(site.repository, file.renamed ?? file.name);
    const applies = base.transfers.filter(({ from }) => from === "worktree");
    const lost = await changes.transfers.discarded(
      applies.map(({ id, files }) => ({
        id,
        files: new Set(files.filter(({ stands }) => stands).map(pathOf)),
      })),
    );
    const gone = applies.flatMap(({ id, files }) => files.filter((file) => lost.get(id)?.has(pathOf(file))));
    for (const file of gone.reverse()) {
      await base.setStanding(file, false);
      // The log still has the write, and must not make it stand again.
      file.written = false;
    }
    if (gone.length > 0) await base.save();
  }

  private async transfer(
    from: Side,
    id: string,
    { steps, strays }: Differences,
    options: TransferOptions,
  ): Promise<ExchangeOutcome> {
    const { site, base, changes } = this;
    const isApply = from === "worktree";
    const [source, target] = isApply ? [site.top, site.repository] : [site.repository, site.top];
    const leftOut = strays.map(describeStray);
    if (steps.size === 0) return { status: "nothing", id, leftOut };
    const to = isApply ? "folder" : "worktree";
    const otherBase = await versionsInBase(site, base, to, [...steps.keys()]);
    const { incoming, renamed } = await followRenames(base.objects, steps, {
      fileAt: (name) => base.fileAt(target, name),
      steps: async () => (await differences(site, base, to, target)).steps,
    });

    const record = async (name: string, step: Step, written: boolean) => {
      const own = { before: step.before, after: isFolder(step.after) ? null : step.after };
      const before = otherBase.get(name) ?? null;
      const other = { before, after: await base.carry(own, before) };
      const file: TransferredFile = {
        name,
        renamed: renamed.get(name),
        worktree: isApply ? own : other,
        folder: isApply ? other : own,
        written,
        stands: false,
      };
      if (!written) await base.setStanding(file, true);
      return file;
    };
    const outcome = await changes.transfers.bring(
      {
        id,
        key: transferKey(site.name),
        root: isApply ? site.folder : site.root,
        by: isApply ? `Worktree ${site.name}` : `Folder ${path.basename(site.folder)}`,
        steps: [...withFolders(incoming, source)].map(([name, step]) => ({
          ...step,
          path: path.join(target, name),
        })),
        from: base.objects,
        reviewed: !isApply,
        async planned({ written, left }) {
          const files = [];
          for (const [name, step] of steps) {
            const file = path.join(target, renamed.get(name) ?? name);
            if (!left.has(file)) files.push(await record(name, step, written.has(file)));
          }
          base.transfers.push({ id, from, at: Date.now(), files });
          await base.save();
        },
      },
      options,
    );
    await this.followLog();
    return { ...outcome, id, leftOut };
  }
}

function renameIn(files: Map<string, Version>, from: string, to: string): void {
  for (const [name, version] of [...files]) {
    if (version === null || !`${name}/`.startsWith(`${from}/`)) continue;
    files.set(name, null).set(to + name.slice(from.length), version);
  }
}
