import { existsSync } from "node:fs";
import path from "node:path";
import { inSlice } from "../../base/inSlice";
import { ancestry, realPath } from "../../base/paths";
import type { FileVersions } from "../../base/stamps";

/** How far below a root Codex looks for a `SKILL.md`. */
const SKILL_DEPTH = 6;
/** A plugin's own roots lie in `<marketplace>/<plugin>/<version>/skills`. */
const PLUGIN_DEPTH = 4 + SKILL_DEPTH;
const MAX_FOLDERS = 2000;

/** Codex puts a plugin's name before those of the skills below its manifest. */
const manifestFolders = [".codex-plugin", ".claude-plugin", ".cursor-plugin"];

export interface SkillPlaces {
  folders: string[];
  extraRoots: string[];
  home: string;
  codexHome: string;
  /** The folders of Codex's config files. The user's and the system's have skills too. */
  configFolders: string[];
}

/** Every root that Codex may read, with how deep. Its config decides where a project begins, so all above count. */
function rootsOf({ folders, extraRoots, home, codexHome, configFolders }: SkillPlaces): Map<string, number> {
  const above = folders
    .flatMap(ancestry)
    .flatMap((dir) => [".agents", ".codex"].map((name) => path.join(dir, name)));
  const owners = [...above, path.join(home, ".agents"), codexHome, ...configFolders];
  const roots = [
    ...owners.map((dir) => path.join(dir, "skills")),
    path.join(codexHome, "skills", ".system"),
    ...extraRoots,
  ];
  return new Map([
    ...roots.map((root) => [root, SKILL_DEPTH] as const),
    [path.join(codexHome, "plugins", "cache"), PLUGIN_DEPTH],
  ]);
}

/**
 * A text that differs whenever the files from which Codex lists skills do. Undefined if a root has too many folders
 * to tell.
 */
export async function stampSkills(places: SkillPlaces, versions: FileVersions): Promise<string | undefined> {
  const facts: string[] = [];
  const note = (file: string) => {
    const version = versions.of(file);
    if (version) facts.push(file, version);
  };
  /** Roots and the targets of links, any of which may lie in a plugin. */
  const entrances: string[] = [];
  const enter = (link: string) => {
    const real = realPath(link);
    facts.push(link, real);
    entrances.push(link, real);
    return real;
  };

  /** Notes the files that count in a folder, and returns the real paths of the folders to go on with. */
  const visit = (dir: string) =>
    versions.entriesIn(dir).flatMap((entry) => {
      const { name } = entry;
      const file = dir + path.sep + name;
      if (name.toLowerCase() === "skill.md") note(file);
      if (!entry.isDirectory() && !entry.isSymbolicLink()) return [];
      if (name === "agents") note(path.join(file, "openai.yaml"));
      if (manifestFolders.includes(name)) note(path.join(file, "plugin.json"));
      if (name.startsWith(".")) return [];
      return entry.isDirectory() ? file : enter(file);
    });

  for (const [root, maxDepth] of rootsOf(places)) {
    const real = await inSlice(() => existsSync(root) && enter(root));
    // A map's loop takes in what is added meanwhile. So each folder comes once, by its shortest way.
    const depths = new Map(real ? [[real, 0]] : []);
    for (const [dir, depth] of depths) {
      if (depths.size > MAX_FOLDERS) return undefined;
      for (const below of await inSlice(() => visit(dir))) {
        if (depth < maxDepth && !depths.has(below)) depths.set(below, depth + 1);
      }
    }
  }
  for (const dir of new Set([...new Set(entrances.map((each) => path.dirname(each)))].flatMap(ancestry))) {
    await inSlice(() => manifestFolders.forEach((name) => note(path.join(dir, name, "plugin.json"))));
  }
  return facts.join("\0");
}
