import { readdirSync } from "node:fs";
import path from "node:path";
import { ancestry } from "../../base/paths";
import type { TurnSetup } from "../../changes";
import type { Loader } from "../loading/loader";
import type { ThreadSettings } from "../settings";

/** What the recorder of changes has to know of a thread's next turn. */
export function turnSetup({ loaded, readOnly }: Loader, { folders, fullAccess }: ThreadSettings): TurnSetup {
  const homes = [
    ...(loaded ? [loaded.codexHome] : []),
    ...folders.flatMap(ancestry).map((dir) => path.join(dir, ".codex")),
  ];
  return {
    roots: folders,
    reach: fullAccess ? "anywhere" : readOnly ? "nowhere" : "roots",
    // On the user's own server, other clients can approve commands too.
    hasRules: () => !!loaded?.attached || homes.some(holdsRules),
    hooksProblem: loaded?.hooksProblem,
  };
}

function holdsRules(home: string): boolean {
  try {
    return readdirSync(path.join(home, "rules")).length > 0;
  } catch {
    return false;
  }
}
