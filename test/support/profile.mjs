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
  const profile = {
    dir,
    args: [`--user-data-dir=${userData}`, `--extensions-dir=${extensions}`],
    /** A value of `undefined` removes the setting. */
    configure(changes) {
      // code-server reads machine-scoped settings from the second file only.
      for (const name of ["User/settings.json", "Machine/settings.json"]) {
        const merged = { ...quiet, ...readSettings(path.join(userData, name)), ...changes };
        writeFiles(userData, { [name]: JSON.stringify(merged, null, 2) });
      }
    },
  };
  profile.configure(settings);
  return profile;
}

const readSettings = (file) => (existsSync(file) ? parse(readFileSync(file, "utf8")) : {});
