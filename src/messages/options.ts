import * as z from "zod";
import { accessModes } from "./access";

export const threadOptions = z.object({
  model: z.string().optional(),
  effort: z.string().optional(),
  access: z.enum(accessModes).optional(),
  permissions: z.string().optional(),
  plan: z.boolean().optional(),
  profile: z.enum(["standard", "lean"]).optional(),
});
export type ThreadOptions = z.infer<typeof threadOptions>;
export type Profile = NonNullable<ThreadOptions["profile"]>;
