import * as z from "zod";

/** The user's effective `config.toml`, as far as we act on it. */
export const codexConfig = z.object({
  config: z.object({
    model: z.string().nullish(),
    model_reasoning_effort: z.string().nullish(),
    model_context_window: z.number().nullish(),
    sandbox_mode: z.string().nullish(),
    approval_policy: z.unknown(),
    approvals_reviewer: z.string().nullish(),
    model_reasoning_summary: z.string().nullish(),
    default_permissions: z.string().nullish(),
    developer_instructions: z.string().nullish(),
    project_root_markers: z.array(z.string()).nullish(),
    project_doc_fallback_filenames: z.array(z.string()).nullish(),
    projects: z.record(z.string(), z.object({ trust_level: z.string().nullish() })).nullish(),
    features: z
      .object({ multi_agent_v2: z.object({ subagent_developer_instructions: z.string().nullish() }) })
      .nullish()
      .catch(undefined),
  }),
});
export type CodexConfig = z.infer<typeof codexConfig>["config"];
