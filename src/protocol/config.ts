import * as z from "zod";
import { permissionTable } from "./access";

/** What the config lets a command have of the environment. */
const environmentPolicy = z.object({
  inherit: z.string().nullish(),
  ignore_default_excludes: z.boolean().nullish(),
  exclude: z.array(z.string()).nullish(),
  include_only: z.array(z.string()).nullish(),
  filters: z.record(z.string(), z.string()).nullish(),
  set: z.record(z.string(), z.string()).nullish(),
});
export type EnvironmentPolicy = z.infer<typeof environmentPolicy>;

/** The fields that we use of the user's effective `config.toml`. */
export const codexConfig = z.object({
  config: z.object({
    model: z.string().nullish(),
    model_reasoning_effort: z.string().nullish(),
    model_context_window: z.number().nullish(),
    sandbox_workspace_write: z.unknown(),
    approval_policy: z.unknown(),
    approvals_reviewer: z.string().nullish(),
    model_reasoning_summary: z.string().nullish(),
    permissions: z.record(z.string(), permissionTable).nullish(),
    mcp_servers: z.record(z.string(), z.unknown()).nullish(),
    shell_environment_policy: environmentPolicy.nullish(),
    developer_instructions: z.string().nullish(),
    project_root_markers: z.array(z.string()).nullish(),
    project_doc_fallback_filenames: z.array(z.string()).nullish(),
    projects: z.record(z.string(), z.object({ trust_level: z.string().nullish() })).nullish(),
    features: z
      .object({
        goals: z.boolean().nullish(),
        multi_agent_v2: z
          .object({ subagent_developer_instructions: z.string().nullish() })
          .nullish()
          .catch(undefined),
      })
      .nullish()
      .catch(undefined),
  }),
  /** The sources that the config is merged from, highest priority first. */
  layers: z
    .array(
      z.object({
        name: z.object({ type: z.string(), file: z.string().nullish() }),
        version: z.string(),
        config: z.unknown(),
        disabledReason: z.string().nullish(),
      }),
    )
    .nullish(),
});
export type ConfigReply = z.infer<typeof codexConfig>;
export type CodexConfig = ConfigReply["config"];
