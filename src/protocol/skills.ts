import * as z from "zod";

const listedSkill = z.object({
  name: z.string(),
  description: z.string(),
  path: z.string(),
  scope: z.string(),
  enabled: z.boolean(),
  pluginId: z.string().nullish(),
});
export type ListedSkill = z.infer<typeof listedSkill>;

/** One entry for each folder asked for, in that order. */
export const skillList = z.object({
  data: z.array(
    z.object({
      skills: z.array(listedSkill),
      errors: z.array(z.object({ path: z.string(), message: z.string() })),
    }),
  ),
});
