import path from "node:path";
import { including } from "../base/lists";
import type { Log } from "../base/log";
import { isInside } from "../base/paths";
import type { Store, StoredDocument } from "../base/store";
import type { CodexConfig } from "../protocol/config";
import type { CodexServer, Link } from "../server/server";
import { type Candidate, findAgents, findContextFiles, findRuleFiles, globalAgents } from "./files/find";
import { readSources, type Source, type Surroundings, userObjection } from "./files/sources";
import { agentsLookup, loadsFor } from "./load";
import { memoryPath } from "./memory";
import { FileReader } from "./reader";
import { rebase, type Scope, scopeOf } from "./scope";
import { tokenLimit } from "./settings";
import { SkillCatalogue } from "./skills/catalogue";
import { mentionedSkills, type Skill } from "./skills/select";
import type { Snapshot } from "./snapshot";
import { type FolderChoices, folderChoicesFormat, type ThreadChoices } from "./stored";
import type {
  ConfigStamps,
  ContextSettings,
  LinkQuestion,
  ReadOptions,
  TextCodec,
  UnsavedTexts,
} from "./types";

export interface FolderOptions {
  /** A real path. */
  folder: string;
  /** Codex's home directory, for `~` and the user's skills. */
  home: string;
  store: Store;
  settings: (folder: string) => ContextSettings;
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
    const { folder, settings } = this.options;
    const others = [...new Set(otherFolders)].filter((other) => other !== folder).sort();
    return Promise.all([
      scopeOf(folder, settings(folder)),
      ...others.map((other) => scopeOf(other, settings(other))),
    ]);
  }

  /** The `AGENTS.md` links that wait for the user's answer. It asks Codex nothing, so it is quick enough for every Send. */
  async linkQuestions(thread: Promise<ThreadChoices>, options: ReadOptions): Promise<LinkQuestion[]> {
    const { scopes, around } = await this.surroundings(thread, options);
    const { agents } = await agentsFiles(scopes, this.options.codexConfig.known(), around, options);
    return (await readSources(agents, around))
      .filter(({ leftOut }) => leftOut?.cause === "link")
      .map(({ path: id, label, real: target }) => ({ id, label, target }));
  }

  async snapshot(thread: Promise<ThreadChoices>, options: ReadOptions): Promise<Snapshot> {
    const { link, scopes, around } = await this.surroundings(thread, options);
    const { folderChoices, threadChoices } = around;
    const [files, catalogue] = await Promise.all([
      this.readFiles(link, scopes, around, options),
      this.catalogue.read(link, scopes, folderChoices.allowed),
    ]);
    const { sources, config, newlyVisited } = files;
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
      mentioned: mentionedSkills(options.text ?? "", skills),
      newlyVisited,
      warnings: [...new Set([...files.warnings, ...catalogue.warnings])],
    };
  }

  async usableSkills(link: Link, otherFolders?: string[]): Promise<Skill[]> {
    const [scopes, { allowed, excluded }] = await Promise.all([
      this.scopes(otherFolders),
      this.choices.read(),
    ]);
    const { skills } = await this.catalogue.read(link, scopes, allowed);
    return skills.filter((skill) => !skill.leftOut && !excluded.includes(skill.path));
  }

  /** Other tools' rule files that are not in the context yet. */
  async offers({ scopes, sources, around }: Snapshot): Promise<Source[]> {
    const found = await Promise.all(scopes.map((scope) => findRuleFiles(scope, this.options.home)));
    const taken = new Set(sources.map(({ real }) => real));
    const offered = await readSources(found.flat(), around);
    return offered.filter(({ real, content }) => content && !taken.has(real));
  }

  private async surroundings(thread: Promise<ThreadChoices>, options: ReadOptions) {
    const [link, scopes, folderChoices, threadChoices] = await Promise.all([
      this.options.server.connect(),
      this.scopes(options.otherFolders),
      this.choices.read(),
      thread,
    ]);
    const [own, ...others] = scopes;
    const around: Surroundings = {
      folders: [own.folder, ...others.map(({ folder }) => folder)],
      reader: this.reader,
      unsaved: this.options.unsavedTexts(),
      folderChoices,
      threadChoices,
      limitTokens: tokenLimit(own.settings, options.contextWindow),
    };
    return { link, scopes, around };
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
      codexConfig.read(link, options.forMessage ?? false),
      Promise.all(scopes.map((scope) => findContextFiles(scope, home))),
    ]);
    const { agents, newlyVisited } = await agentsFiles(scopes, config, around, options);
    const scopeFor = (file: string) =>
      scopes.find(({ folder }) => isInside(folder, file)) ?? scopes.find(({ root }) => isInside(root, file));

    // When the token limit is reached, the files that come later in this list are left out.
    const candidates: Candidate[] = [
      ...globalAgents(link.codexHome),
      ...agents,
      { path: memoryPath(store), kind: "memory" },
      ...configured.flatMap((result) => result.candidates),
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
    const sources = await readSources(candidates, around);
    return { sources, config, newlyVisited, warnings: configured.flatMap(({ warnings }) => warnings) };
  }
}

/** The `AGENTS.md` files above the thread's folders, the folders that it has visited, and the message's attachments. */
async function agentsFiles(
  scopes: Scope[],
  config: Partial<CodexConfig>,
  { threadChoices }: Surroundings,
  { attachedPaths = [] }: ReadOptions,
) {
  const roots = scopes.map(({ root }) => root);
  const newlyVisited = including(
    [],
    ...attachedPaths.map((file) => path.dirname(rebase(roots, file))),
  ).filter((dir) => roots.some((root) => isInside(root, dir)) && !threadChoices.visited.includes(dir));
  const visited = [...threadChoices.visited, ...newlyVisited];
  const found = await Promise.all(
    scopes.map((scope, index) => findAgents(scope, agentsLookup(config), { visited, own: index === 0 })),
  );
  return { agents: found.flat(), newlyVisited };
}
