import * as z from "zod";

/** The user's effective `config.toml`, as far as we act on it. */
export const codexConfig = z.object({
  config: z.object({
    model: z.string().nullish(),
    model_reasoning_effort: z.string().nullish(),
    model_context_window: z.number().nullish(),
    sandbox_mode: z.string().nullish(),
    approval_policy: z.unknown(),
    developer_instructions: z.string().nullish(),
  }),
});
export type CodexConfig = z.infer<typeof codexConfig>["config"];
