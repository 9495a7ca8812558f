import * as z from "zod";
import { accessModes } from "./access";

export const threadOptions = z.object({
  model: z.string().optional(),
  effort: z.string().optional(),
  /** The Fast tier. In what the panel is sent, it is undefined where the tier is not to be had. */
  fast: z.boolean().optional(),
  /** Names the notice of a model's successor that the user has closed. */
  dismissedUpgrade: z.string().optional(),
  access: z.enum(accessModes).optional(),
  permissions: z.string().optional(),
  plan: z.boolean().optional(),
  profile: z.enum(["standard", "lean"]).optional(),
});
export type ThreadOptions = z.infer<typeof threadOptions>;
export type Profile = NonNullable<ThreadOptions["profile"]>;
