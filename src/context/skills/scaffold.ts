import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { isInside, realPath } from "../../base/paths";
import { findRoot } from "../scope";

const skillFile = (folder: string, name: string) => path.join(folder, ".agents", "skills", name, "SKILL.md");

export function skillNameProblem(folder: string, name: string): string | undefined {
  if (!/^[a-z0-9][a-z0-9-]{0,63}$/.test(name)) return "Use up to 64 lower-case letters, digits and hyphens.";
  return existsSync(skillFile(folder, name))
    ? "This folder has a skill of that name. Choose another."
    : undefined;
}

/** Writes a new skill into the folder, and returns its file. */
export async function scaffoldSkill(folder: string, name: string, description: string): Promise<string> {
  const problem = skillNameProblem(folder, name);
  if (problem) throw new Error(problem);
  const file = realPath(skillFile(folder, name));
  if (!isInside(await findRoot(folder, [".git"]), file)) {
    throw new Error(
      `.agents/skills links outside the workspace, to ${path.dirname(file)}. Create the skill there by hand.`,
    );
  }
  const frontMatter = `---\nname: "${name}"\ndescription: ${JSON.stringify(description.trim())}\n---`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, `${frontMatter}\n\n# ${name}\n\nWrite the steps that Codex should follow.\n`, {
    flag: "wx",
  });
  return file;
}
