import path from "node:path";
import * as z from "zod";
import { isSamePath } from "../base/paths";
import { Git } from "../git/git";
import type { PermissionProfile, Requirements } from "../protocol/access";
import type { CodexConfig, ConfigReply } from "../protocol/config";
import type { Connection } from "../server/connection";

/** All that the user, the project and an organisation have said about access in one folder. */
export interface AccessRules {
  config: CodexConfig;
  requirements: Requirements;
  profiles: PermissionProfile[];
  /** The profile that each config file selects, the one that wins first. */
  selected: string[];
  /** The config's older `sandbox_mode`, if it takes precedence over the selected profiles. */
  sandboxMode: string | undefined;
  /** The folder's own config, which anyone may have written, selects or defines the access. */
  setByProject: boolean;
  untrusted: boolean;
  /** A config file turns the checklist tool on or off. */
  decidesChecklist: boolean;
}

const selection = z
  .object({ default_permissions: z.string(), sandbox_mode: z.string(), permissions: z.unknown() })
  .partial()
  .catch({});

/** Codex leaves this setting out of the merged config that it reports, so it is read from the layers. */
const checklistChoice = z.object({ tools: z.object({ update_plan: z.object({ enabled: z.boolean() }) }) });

const activeLayers = ({ layers }: ConfigReply) =>
  (layers ?? []).filter(({ disabledReason }) => !disabledReason);

/** Whether the config marks the folder as untrusted. Codex goes by the folder's own entry, or else by that of its repository's main checkout. */
async function isUntrusted(folder: string, { projects }: CodexConfig): Promise<boolean> {
  const entries = Object.entries(projects ?? {});
  if (!entries.some(([, project]) => project.trust_level === "untrusted")) return false;
  const roots = await new Git(folder).run("rev-parse", "--show-toplevel", "--git-common-dir").catch(() => "");
  const [checkout, gitDir] = roots.split("\n");
  const places = [folder, ...(checkout && gitDir ? [checkout, path.resolve(folder, gitDir, "..")] : [])];
  const [nearest] = places.flatMap((place) => entries.filter(([project]) => isSamePath(project, place)));
  return nearest?.[1].trust_level === "untrusted";
}

function selectionIn(reply: ConfigReply): Pick<AccessRules, "selected" | "sandboxMode" | "setByProject"> {
  const choices = activeLayers(reply).map(({ name, config }) => ({
    ...selection.parse(config),
    inProject: name.type === "project",
  }));
  const winner = choices.find((choice) => choice.default_permissions ?? choice.sandbox_mode);
  return {
    selected: choices.flatMap((choice) => choice.default_permissions ?? []),
    sandboxMode: winner?.default_permissions ? undefined : winner?.sandbox_mode,
    setByProject: choices.some((choice) => choice.inProject && (choice === winner || !!choice.permissions)),
  };
}

export async function readRules(
  connection: Connection,
  folder: string,
): Promise<{ rules: AccessRules; reply: ConfigReply }> {
  const reads = [
    connection.request("config/read", { cwd: folder, includeLayers: true }),
    connection.request("configRequirements/read", undefined),
    connection.request("permissionProfile/list", { cwd: folder }),
  ] as const;
  // All three are awaited first, so that the error thrown is that of `config/read`, which names the cause best.
  await Promise.allSettled(reads);
  const [reply, { requirements }, { data: profiles }] = await Promise.all(reads);
  const { config } = reply;
  const untrusted = await isUntrusted(folder, config);
  const decidesChecklist = activeLayers(reply).some(
    (layer) => checklistChoice.safeParse(layer.config).success,
  );
  const rules = { config, requirements: requirements ?? {}, profiles, untrusted, decidesChecklist };
  return { rules: { ...rules, ...selectionIn(reply) }, reply };
}
