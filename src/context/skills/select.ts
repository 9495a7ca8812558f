import path from "node:path";
import { isInside } from "../../base/paths";
import type { ListedSkill } from "../../protocol/skills";
import type { LeftOut } from "../files/sources";
import type { FileContent, Refusal } from "../reader";
import type { SkillInfo } from "../types";
import type { Listing } from "./registry";

/** A skill as it is now. Its real path is its id. */
export interface Skill extends SkillInfo {
  /** Codex lists it for this thread, and can paste it. Any other goes as context. */
  native: boolean;
  /** It comes with Codex, so it is listed and never attached unasked. */
  bundled: boolean;
  content?: FileContent;
  leftOut?: LeftOut;
}

/**
 * Merges the listings, of which the first to name a skill wins, and leaves out the skills that lie outside every
 * root.
 */
export async function selectSkills(
  own: string,
  found: (Listing & { native: boolean })[],
  roots: string[],
  read: (file: string) => Promise<FileContent | Refusal>,
): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  for (const { folder, native, skills: listed } of found) {
    for (const skill of listed) {
      if (skills.has(skill.path)) continue;
      skills.set(skill.path, {
        name: folder === own ? skill.name : `${path.basename(folder).replace(/\s+/g, "-")}:${skill.name}`,
        description: skill.description,
        path: skill.path,
        native,
        bundled: skill.scope === "system",
        leftOut: objection(skill, roots),
      });
    }
  }
  return Promise.all(
    [...skills.values()].map(async (skill) => {
      if (skill.leftOut) return skill;
      const content = await read(skill.path);
      if ("refused" in content) return { ...skill, leftOut: { reason: content.refused, cause: "problem" } };
      return { ...skill, content };
    }),
  );
}

function objection(skill: ListedSkill, roots: string[]): LeftOut | undefined {
  if (!skill.enabled) return { reason: "it is turned off in Codex's config.toml", cause: "config" };
  const codexOwn = skill.scope === "system" || skill.scope === "admin" || skill.pluginId;
  if (codexOwn || roots.some((root) => isInside(root, skill.path))) return undefined;
  return { reason: `it lies outside the skill roots, in ${path.dirname(skill.path)}`, cause: "link" };
}

/** The skills that a message names as `$name`. Of two with one name, the first is meant. */
export function mentionedSkills(text: string, skills: Skill[]): Set<string> {
  if (!text.includes("$")) return new Set();
  const usable = skills.filter(({ leftOut }) => !leftOut);
  const byName = new Map(usable.toReversed().map((skill) => [skill.name, skill.path]));
  const mentions = (name: string) =>
    text
      .split(`$${name}`)
      .slice(1)
      .some((after) => !/^:?[\p{L}\p{N}_-]/u.test(after));
  return new Set([...byName].filter(([name]) => mentions(name)).map(([, id]) => id));
}
