import { isInside } from "../base/paths";
import type { CodexConfig } from "../protocol/config";
import type { Json } from "../protocol/threads";
import type { AgentsLookup } from "./files/find";
import { delegatedHeading } from "./files/passages";
import type { Source } from "./files/sources";
import { digest } from "./prompt";
import type { Skill } from "./skills/select";
import type { Snapshot } from "./snapshot";
import type { ThreadLoad } from "./types";

/** Our own limit decides what is too long, and says so. Codex's would cut without a word. */
const UNCUT = 2 ** 30;

export const agentsLookup = (config: Partial<CodexConfig>): AgentsLookup => ({
  rootMarkers: config.project_root_markers ?? [".git"],
  fallbackNames: config.project_doc_fallback_filenames ?? [],
});

export function loadsFor(
  folder: string,
  sources: Source[],
  skills: Skill[],
  userConfig: Partial<CodexConfig>,
): { load: ThreadLoad; reviewLoad: ThreadLoad } {
  // Codex reads its whole chain or none of it. If it would get one file wrong, we send them all.
  const codexReadsChain =
    !codexDistrusts(folder, userConfig) &&
    sources.filter(({ codexReads }) => codexReads === "chain").every(codexReadsRight);
  const native: ThreadLoad["native"] = {};
  for (const { path, name, codexReads, saved } of sources) {
    if (saved?.text.trim() && (codexReads === "always" || (codexReads === "chain" && codexReadsChain))) {
      native[path] = {
        name,
        // A version that matches no text makes the plan send the editor's text after Codex's misreading.
        version: saved.codexAgrees ? saved.version : `garbled ${saved.version}`,
      };
    }
  }

  const disabledSkills = skills.filter((skill) => skill.native && skill.leftOut).map(({ path }) => path);
  const { rootMarkers, fallbackNames } = agentsLookup(userConfig);
  const config: Record<string, Json> = {
    project_doc_max_bytes: codexReadsChain ? UNCUT : 0,
    // Fixed, so that Codex cannot come to read a file that we have not checked.
    project_root_markers: rootMarkers,
    project_doc_fallback_filenames: fallbackNames,
    "features.omit_skill_descriptions": false,
    "skills.config": disabledSkills.map((path) => ({ path, enabled: false })),
  };
  const fingerprint = digest(JSON.stringify([config, native]));

  const delegated: Record<string, string> = {};
  const passages: string[] = [];
  for (const source of sources) {
    const { path, kind, content } = source;
    if (!content || kind === "pinned" || native[path]?.version === content.version) continue;
    delegated[path] = content.version;
    passages.push(`${delegatedHeading(source)}\n\n${content.text}`);
  }
  const load = { config, fingerprint, native, delegated, disabledSkills, forReview: false };
  if (passages.length === 0) return { load, reviewLoad: load };

  // Helpers get no `additionalContext`. The sub-agents' copy is no part of the fingerprint: a reload
  // forgets the session's approvals, which is too much to pay for every new line of memory.
  const after = (own: string | null | undefined) => [own ?? [], passages].flat().join("\n\n");
  const { developer_instructions: developer, features } = userConfig;
  config["features.multi_agent_v2.subagent_developer_instructions"] = after(
    features?.multi_agent_v2.subagent_developer_instructions ?? developer,
  );
  return {
    load,
    reviewLoad: {
      ...load,
      config: { ...config, developer_instructions: after(developer) },
      fingerprint: digest(JSON.stringify([fingerprint, delegated])),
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
