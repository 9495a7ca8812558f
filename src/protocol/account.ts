import * as z from "zod";

const usageLimitWindow = z.object({
  usedPercent: z.number(),
  windowDurationMins: z.number().nullish(),
  resetsAt: z.number().nullish(),
});

export const rateLimits = z.object({
  limitId: z.string().nullish(),
  limitName: z.string().nullish(),
  primary: usageLimitWindow.nullish(),
  secondary: usageLimitWindow.nullish(),
});
export type RateLimits = z.infer<typeof rateLimits>;

export const model = z.object({
  model: z.string(),
  displayName: z.string(),
  description: z.string().nullish(),
  isDefault: z.boolean(),
  defaultReasoningEffort: z.string(),
  supportedReasoningEfforts: z.array(
    z.object({ reasoningEffort: z.string(), description: z.string().nullish() }),
  ),
  serviceTiers: z.array(z.object({ id: z.string(), description: z.string().nullish() })).nullish(),
  upgradeInfo: z
    .object({ model: z.string(), upgradeCopy: z.string().nullish(), retirementAt: z.number().nullish() })
    .nullish(),
});
export type ListedModel = z.infer<typeof model>;

/** The id of the service tier that Codex calls Fast. */
export const FAST_TIER = "priority";

export type LoginParams =
  { type: "apiKey"; apiKey: string } | { type: "chatgpt" } | { type: "chatgptDeviceCode" };

/** Codex has no error code for an expired login, but all its messages about one say "sign in again". */
export const saysSignInAgain = (message: string): boolean => /\bsign in again\b/i.test(message);
