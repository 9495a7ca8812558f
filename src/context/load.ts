import { join, sep } from "node:path";
import { isInside } from "../base/paths";
import type { CodexConfig } from "../protocol/config";
import type { Json } from "../protocol/threads";
import type { AgentsLookup } from "./files/find";
import { delegatedHeading } from "./files/passages";
import type { Source } from "./files/sources";
import { digest } from "./prompt";
import { ruleList } from "./rules/triggers";
import { foldersBetween, type Scope } from "./scope";
import type { Skill } from "./skills/select";
import type { Snapshot } from "./snapshot";
import type { ThreadLoad } from "./types";

/**
 * For `project_doc_max_bytes`. Codex would cut a long `AGENTS.md` silently, so only our limit, which warns,
 * applies.
 */
const UNCUT = 2 ** 30;

export const agentsLookup = (config: Partial<CodexConfig>): AgentsLookup => ({
  rootMarkers: config.project_root_markers ?? [".git"],
  fallbackNames: config.project_doc_fallback_filenames ?? [],
});

export function loadsFor(
  { root, folder, copies }: Scope,
  sources: Source[],
  skills: Skill[],
  userConfig: Partial<CodexConfig>,
): { load: ThreadLoad; reviewLoad: ThreadLoad } {
  // Codex reads either all the `AGENTS.md` files from the project's root down to the folder (the chain), or none.
  // So if it would misread one, or read one that is left out, we turn that off and send them ourselves.
  const codexReadsChain =
    ![folder, copies.inFolder(folder)].some((each) => codexDistrusts(each, userConfig)) &&
    sources.filter(({ codexReads }) => codexReads === "chain").every(codexReadsRight);
  const native: ThreadLoad["native"] = {};
  for (const { path, name, codexReads, saved } of sources) {
    if (saved?.text.trim() && (codexReads === "always" || (codexReads === "chain" && codexReadsChain))) {
      native[path] = {
        name,
        // If Codex misreads the file, this version matches no text, so the plan sends the editor's text as well.
        version: saved.codexAgrees ? saved.version : `garbled ${saved.version}`,
      };
    }
  }

  const disabledSkills = skills.filter((skill) => skill.native && skill.leftOut).map(({ path }) => path);
  const { rootMarkers, fallbackNames } = agentsLookup(userConfig);
  const config: Record<string, Json> = {
    project_doc_max_bytes: codexReadsChain ? UNCUT : 0,
    // Passed explicitly, so that a change to Codex's config cannot make it read a file that we have not checked.
    project_root_markers: rootMarkers,
    project_doc_fallback_filenames: fallbackNames,
    "features.omit_skill_descriptions": false,
    "skills.config": disabledSkills.map((path) => ({ path, enabled: false })),
  };
  // A thread knows only the `.codex` folders that were there when it was loaded, and drops a skill from any other.
  const withSkills = foldersBetween(root, folder)
    .map((dir) => join(dir, ".codex", "skills", sep))
    .filter((dir) => skills.some(({ path, bundled }) => !bundled && path.startsWith(dir)));
  const fingerprint = digest(JSON.stringify([config, native, withSkills]));

  const delegated: Record<string, string> = {};
  const passages: string[] = [];
  for (const source of sources) {
    const { path, kind, content } = source;
    if (!content || kind === "pinned" || native[path]?.version === content.version) continue;
    delegated[path] = content.version;
    passages.push(`${delegatedHeading(source)}\n\n${content.text}`);
  }
  // They get no update when they come to a rule's files, so they are told where the rules are.
  passages.push(...[ruleList(sources) ?? []].flat());
  const load = { config, fingerprint, native, delegated, disabledSkills, forReview: false };
  if (passages.length === 0) return { load, reviewLoad: load };

  // Sub-agents and reviews get no `additionalContext`, so their instruction files go in the config. The
  // sub-agents' copy stays out of the fingerprint, or each new line of memory would force a reload, which forgets
  // approvals.
  const after = (own: string | null | undefined) => [own ?? [], passages].flat().join("\n\n");
  const { developer_instructions: developer, features } = userConfig;
  config["features.multi_agent_v2.subagent_developer_instructions"] = after(
    features?.multi_agent_v2?.subagent_developer_instructions ?? developer,
  );
  return {
    load,
    reviewLoad: {
      ...load,
      config: { ...config, developer_instructions: after(developer) },
      fingerprint: digest(JSON.stringify([fingerprint, passages])),
      forReview: true,
    },
  };
}

/** Codex reads no `AGENTS.md` of a project that its config marks as untrusted. */
const codexDistrusts = (folder: string, { projects }: Partial<CodexConfig>) =>
  Object.entries(projects ?? {}).some(
    ([project, { trust_level }]) => trust_level === "untrusted" && isInside(project, folder),
  );

function codexReadsRight({ saved, content, unsaved, leftOut }: Source): boolean {
  if (saved?.savedAs !== "utf8" || !saved.codexAgrees) return false;
  return content ? !unsaved : leftOut?.cause === "empty" && !saved.text.trim();
}

/** The instruction files whose current text a review or a fresh sub-agent does not get under this load. */
export function lackedBy(helper: "review" | "subAgent", { sources }: Snapshot, loaded: ThreadLoad): string[] {
  const delegated = helper === "subAgent" || loaded.forReview ? loaded.delegated : {};
  return sources
    .filter(
      ({ path, kind, content }) =>
        content &&
        kind !== "pinned" &&
        ![loaded.native[path]?.version, delegated[path]].includes(content.version),
    )
    .map(({ label }) => label);
}
