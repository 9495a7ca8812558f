import type { Git } from "./git";

/** Whatever the repository is set to trust, all of a file's stamps count. */
const STRICT = ["core.trustCtime=true", "core.checkStat=default", "core.preloadIndex=true"];

/** The tracked files whose stamps differ from those in the index, to the second. Paths are relative to the folder. */
export async function touchedFiles(git: Git): Promise<string[]> {
  // Git compares the content of a file that is as new as the index, and would run its filter for that.
  const keys = await git.paths("config", "--name-only", "--list");
  const filters = keys.filter((key) => /^filter\..+\.(clean|process|required)$/s.test(key));
  if (filters.some((key) => key.includes("="))) throw new Error("A filter cannot be turned off.");
  const settings = [...STRICT, ...filters.map((key) => `${key}=`)].flatMap((each) => ["-c", each]);
  const output = await git.run(
    ...settings,
    "diff-files",
    "-z",
    "--name-only",
    "--relative",
    "--ignore-submodules",
  );
  return output.split("\0").slice(0, -1);
}
