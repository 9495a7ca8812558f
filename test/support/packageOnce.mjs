import { execFileSync } from "node:child_process";
import { projectRoot } from "../../scripts/lib/project.mjs";

/** The global set-up of the tiers that test the packaged extension. Vitest calls it for each of them. */
export default function packageOnce() {
  if (process.env.CODEX_THREADS_PACKAGED) return;
  execFileSync(process.execPath, ["scripts/package.mjs"], {
    cwd: projectRoot,
    stdio: ["ignore", "ignore", 2],
  });
  process.env.CODEX_THREADS_PACKAGED = "1";
}
