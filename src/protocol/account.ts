import * as z from "zod";

const usageWindow = z.object({
  usedPercent: z.number(),
  windowDurationMins: z.number().nullish(),
  resetsAt: z.number().nullish(),
});

export const rateLimits = z.object({
  limitId: z.string().nullish(),
  limitName: z.string().nullish(),
  primary: usageWindow.nullish(),
  secondary: usageWindow.nullish(),
});
export type RateLimits = z.infer<typeof rateLimits>;

export const model = z.object({
  model: z.string(),
  displayName: z.string(),
  isDefault: z.boolean(),
  defaultReasoningEffort: z.string(),
  supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
});

export type LoginParams =
  { type: "apiKey"; apiKey: string } | { type: "chatgpt" } | { type: "chatgptDeviceCode" };

/** Codex has no code for a login that it cannot renew, but each of its messages about one ends alike. */
export const saysSignInAgain = (message: string): boolean => /\bsign in again\b/i.test(message);
