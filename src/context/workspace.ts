import { existsSync } from "node:fs";
import path from "node:path";
import { including } from "../base/lists";
import type { Log } from "../base/log";
import { isInside } from "../base/paths";
import type { Store, StoredDocument } from "../base/store";
import type { CodexConfig } from "../protocol/config";
import type { CodexServer, Link } from "../server/server";
import { type Candidate, findAgents, findContextFiles, findRuleFiles, globalAgents } from "./files/find";
import { gatherSources } from "./files/gather";
import { readSource, type Source, type Surroundings, userObjection } from "./files/sources";
import { agentsLookup, loadsFor } from "./load";
import { memoryPath } from "./memory";
import { FileReader } from "./reader";
import { mentionedPaths } from "./rules/imports";
import { rebase, type Scope, scopeOf, type ScopeOptions } from "./scope";
import { tokenLimit } from "./settings";
import { SkillCatalogue } from "./skills/catalogue";
import { mentionedSkills, type Skill, unsentMentions } from "./skills/select";
import type { Snapshot } from "./snapshot";
import { type FolderChoices, folderChoicesFormat, type ThreadChoices } from "./stored";
import type { ConfigStamps, LinkQuestion, ReadOptions, TextCodec, UnsavedTexts } from "./types";

export interface FolderOptions extends ScopeOptions {
  /** A real path. */
  folder: string;
  /** Codex's home directory, for `~` and the user's skills. */
  home: string;
  store: Store;
  unsavedTexts: UnsavedTexts;
  textCodec: TextCodec;
  codexConfig: {
    read(link: Link, forMessage: boolean): Promise<Partial<CodexConfig>>;
    files: ConfigStamps;
    /** As it was last read. */
    known(): Partial<CodexConfig>;
  };
  server: CodexServer;
  log: Log;
}

/**
 * Takes snapshots of one folder. Each checks the disk rather than rely on a file watcher, so an edit made just
 * before Send counts.
 */
export class Workspace {
  readonly reader: FileReader;
  readonly catalogue: SkillCatalogue;
  readonly choices: StoredDocument<FolderChoices>;

  constructor(readonly options: FolderOptions) {
    this.reader = new FileReader(options.textCodec);
    this.catalogue = new SkillCatalogue(options.home, options.codexConfig.files, this.reader, options.log);
    this.choices = options.store.document("context-choices", folderChoicesFormat);
  }

  scopes(otherFolders: string[] = []): Promise<[Scope, ...Scope[]]> {
    const { folder } = this.options;
    const others = [...new Set(otherFolders)].filter((other) => other !== folder).sort();
    return Promise.all([
      scopeOf(folder, this.options),
      ...others.map((other) => scopeOf(other, this.options)),
    ]);
  }

  /** The `AGENTS.md` links that wait for the user's answer. It asks Codex nothing, so it is quick enough for every Send. */
  async linkQuestions(thread: Promise<ThreadChoices>, options: ReadOptions): Promise<LinkQuestion[]> {
    const { scopes, around } = await this.surroundings(thread, options);
    const agents = await agentsFiles(scopes, this.options.codexConfig.known(), around);
    return (await gatherSources(agents, around))
      .filter(({ leftOut }) => leftOut?.cause === "link")
      .map(({ path: id, label, real: target }) => ({ id, label, target }));
  }

  async snapshot(thread: Promise<ThreadChoices>, options: ReadOptions): Promise<Snapshot> {
    const { link, scopes, around, attached } = await this.surroundings(thread, options);
    const { folderChoices, threadChoices } = around;
    const { text = "" } = options;
    const [files, catalogue] = await Promise.all([
      this.readFiles(link, scopes, around, options),
      this.catalogue.read(link, scopes, folderChoices.allowed, {
        text,
        earlier: threadChoices.named,
        inTurn: !!options.inTurn,
      }),
    ]);
    const { sources, config } = files;
    const skills = catalogue.skills
      .filter(({ bundled }) => !(bundled && options.withoutBundledSkills))
      .map((skill) => ({
        ...skill,
        leftOut: skill.leftOut ?? userObjection(skill.path, folderChoices, threadChoices),
      }));
    return {
      ...loadsFor(scopes[0], sources, skills, config),
      scopes,
      around,
      sources,
      skills,
      skillsComplete: catalogue.complete,
      mentioned: mentionedSkills(text, skills),
      attached,
      warnings: [...new Set([...files.warnings, ...catalogue.warnings, ...unsentMentions(text, skills)])],
    };
  }

  async usableSkills(link: Link, otherFolders?: string[]): Promise<Skill[]> {
    const [scopes, { allowed, excluded }] = await Promise.all([this.scopes(otherFolders), this.ownChoices()]);
    const { skills } = await this.catalogue.read(link, scopes, allowed);
    return skills.filter((skill) => !skill.leftOut && !excluded.includes(skill.path));
  }

  /** Other tools' rule files that are not in the context yet. */
  async offers({ scopes, sources, around }: Snapshot): Promise<Source[]> {
    const found = await Promise.all(scopes.map((scope) => findRuleFiles(scope, this.options.home)));
    const taken = new Set(sources.map(({ real }) => real));
    const offered = await Promise.all(found.flat().map((candidate) => readSource(candidate, around)));
    return offered.filter(({ real, content }) => content && !taken.has(real) && taken.add(real));
  }

  /** The folder's choices name its own copies of files, and hold for those in its worktrees too. */
  private async ownChoices(): Promise<FolderChoices> {
    const { own } = this.options.copies;
    const choices = await this.choices.read();
    return { ...choices, excluded: choices.excluded.map(own), added: choices.added.map(own) };
  }

  private async surroundings(thread: Promise<ThreadChoices>, options: ReadOptions) {
    const [link, scopes, folderChoices, threadChoices] = await Promise.all([
      this.options.server.connect(),
      this.scopes(options.otherFolders),
      this.ownChoices(),
      thread,
    ]);
    const [own, ...others] = scopes;
    const roots = scopes.map(({ root }) => root);
    const attached = (options.attachedPaths ?? []).map((file) => own.copies.own(rebase(roots, file)));
    const { triggers = [], touched = [], instructed = [], pinned, visited } = threadChoices;
    const around: Surroundings = {
      folders: [own.folder, ...others.map(({ folder }) => folder)],
      home: this.options.home,
      reader: this.reader,
      unsaved: options.inTurn?.unsaved ?? this.options.unsavedTexts(),
      folderChoices,
      threadChoices: {
        ...threadChoices,
        visited: including(visited, ...instructed, ...attached.map((file) => path.dirname(file))),
      },
      filesInPlay: [...triggers, ...attached, ...pinned, ...touched],
      named: mentionedPaths(options.text ?? ""),
      isExcluded: own.isExcluded,
      copies: own.copies,
      limitTokens: tokenLimit(own.settings, options.contextWindow),
    };
    return { link, scopes, around, attached };
  }

  private async readFiles(
    link: Link,
    scopes: [Scope, ...Scope[]],
    around: Surroundings,
    options: ReadOptions,
  ) {
    const { store, home, codexConfig } = this.options;
    const { folderChoices, threadChoices } = around;
    const [config, configured] = await Promise.all([
      // A running turn keeps the config that it began with.
      options.inTurn ? codexConfig.known() : codexConfig.read(link, options.forMessage ?? false),
      Promise.all(scopes.map((scope) => findContextFiles(scope, home))),
    ]);
    const [agents, ofFolder] = await Promise.all([
      agentsFiles(scopes, config, around),
      this.onlyInFolder(scopes[0], config),
    ]);
    const scopeFor = (file: string) =>
      scopes.find(({ folder }) => isInside(folder, file)) ?? scopes.find(({ root }) => isInside(root, file));

    // When the token limit is reached, the files that come later in this list are left out.
    const candidates: Candidate[] = [
      ...globalAgents(link.codexHome),
      ...agents,
      { path: memoryPath(store), kind: "memory" },
      ...configured.flatMap((result) => result.candidates),
      ...ofFolder,
      ...folderChoices.added
        .filter(scopeFor)
        .map((file) => ({ path: file, kind: "rules" as const, scope: scopeFor(file) })),
      ...threadChoices.pinned.map((file) => ({
        path: file,
        kind: "pinned" as const,
        named: true,
        scope: scopeFor(file),
      })),
    ];
    const sources = await gatherSources(candidates, around);
    return { sources, config, warnings: configured.flatMap(({ warnings }) => warnings) };
  }

  /** The folder's instruction files that a worktree lacks. They are listed so that the user is told. */
  private async onlyInFolder(scope: Scope, config: Partial<CodexConfig>): Promise<Candidate[]> {
    const { copies, home } = this.options;
    if (!copies.isWorktree) return [];
    const folder = copies.inFolder(scope.folder);
    const original = await scopeOf(folder, { ...this.options, copies: copies.from(folder) });
    const [agents, { candidates }] = await Promise.all([
      findAgents(original, agentsLookup(config), { visited: [], own: false }),
      findContextFiles(original, home),
    ]);
    return [...agents, ...candidates]
      .map(({ path: file, kind }) => ({ path: copies.own(file), kind, scope }))
      .filter(({ path: file }) => !existsSync(file));
  }
}

/** The `AGENTS.md` files above the thread's folders, and above those that it has visited. */
async function agentsFiles(scopes: Scope[], config: Partial<CodexConfig>, { threadChoices }: Surroundings) {
  const { visited } = threadChoices;
  const found = await Promise.all(
    scopes.map((scope, index) => findAgents(scope, agentsLookup(config), { visited, own: index === 0 })),
  );
  return found.flat();
}
