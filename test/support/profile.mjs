import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { parse } from "jsonc-parser";
import { writeFiles } from "./sandbox.mjs";

const quiet = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
};

/** An editor profile in `dir`, apart from the user's own. Settings that it has already are kept. */
export function createProfile(dir, settings) {
  const [userData, extensions] = ["data", "extensions"].map((name) => path.join(dir, name));
  // code-server reads the first file only as a window loads, and machine-scoped settings only from the second.
  const [loaded, live] = ["User", "Machine"].map((scope) => path.join(userData, scope, "settings.json"));
  for (const file of [loaded, live]) changeSettings(file, settings);
  return {
    dir,
    args: [`--user-data-dir=${userData}`, `--extensions-dir=${extensions}`],
    settingsFiles: { loaded, live },
    /** Changes settings under a running code-server. A value of `undefined` removes the change. */
    configure: (changes) => changeSettings(live, changes),
  };
}

function changeSettings(file, changes) {
  const merged = { ...quiet, ...readSettings(file), ...changes };
  writeFiles(path.dirname(file), { [path.basename(file)]: JSON.stringify(merged, null, 2) });
}

const readSettings = (file) => (existsSync(file) ? parse(readFileSync(file, "utf8")) : {});
