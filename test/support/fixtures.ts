import path from "node:path";
import { writeFiles } from "./sandbox.mjs";

/** Writes a folder's store as a release wrote it. A fixture is never regenerated: a new format adds another. */
export function writeStore(dir, workspace, fixture) {
  const paths = { $WORKSPACE: workspace, $STORE: dir };
  const fill = (json) =>
    json.replace(/(\$WORKSPACE|\$STORE)([^"]*)/g, (_all, root, rest) =>
      JSON.stringify(path.join(paths[root], rest)).slice(1, -1),
    );
  for (const [name, content] of Object.entries(fixture)) {
    writeFiles(dir, { [name]: typeof content === "string" ? content : fill(JSON.stringify(content)) });
  }
}
