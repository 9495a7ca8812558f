import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { devNull } from "node:os";

const FILES_A_FOLDER = 50;

/** The same repository on any machine, whatever its user's Git config says. */
const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

function fileEntry(index) {
  const part = Math.floor(index / FILES_A_FOLDER);
  const name = `src/package-${Math.floor(part / FILES_A_FOLDER)}/part-${part}/file-${index}.txt`;
  const text = `Line of file ${index}.\n`.repeat(100);
  return `M 100644 inline ${name}\ndata ${text.length}\n${text}\n`;
}

/**
 * Makes `folder` a clean Git repository of `fileCount` files, committed and packed. Whatever the folder holds
 * already is committed too.
 */
export function buildRepository(folder, fileCount) {
  const settings = [
    "user.name=Bench",
    "user.email=bench@example.invalid",
    "gc.auto=0",
    "maintenance.auto=false",
  ];
  const git = (args, input) =>
    execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd: folder, env, input });
  mkdirSync(folder, { recursive: true });
  git(["init", "--quiet", "--initial-branch=main"]);
  // An import writes one pack, where `git add` would write a file for each object.
  const header = "commit refs/heads/main\ncommitter Bench <bench@example.invalid> 0 +0000\ndata 5\nFiles\n";
  const entries = Array.from({ length: fileCount }, (_, index) => fileEntry(index));
  git(["fast-import", "--quiet"], header + entries.join(""));
  git(["reset", "--quiet", "--hard"]);
  git(["add", "--all"]);
  git(["commit", "--quiet", "--allow-empty", "--message=The rest"]);
  git(["repack", "--quiet", "-d"]);
}
