import type { UsageLimit } from "../../messages/view";
import type { RateLimits } from "../../protocol/account";

/** The account's own limit. Some models have another beside it. */
const MAIN = "codex";

export const isMain = ({ limitId }: RateLimits): boolean => (limitId ?? MAIN) === MAIN;

/** The account's usage limits. Updates are merged, since each has one limit, and sometimes only one of its two periods. */
export class UsageLimits {
  private readonly byId = new Map<string, RateLimits>([[MAIN, {}]]);

  get view(): UsageLimit[] {
    return [...this.byId.values()].flatMap((limit) =>
      [limit.primary, limit.secondary]
        .filter((window) => window != null)
        .map(({ usedPercent, windowDurationMins, resetsAt }) => ({
          name: isMain(limit) ? undefined : (limit.limitName ?? limit.limitId ?? undefined),
          usedPercent,
          windowMinutes: windowDurationMins ?? undefined,
          resetsAt: resetsAt ? resetsAt * 1000 : undefined,
        })),
    );
  }

  merge({ limitId, limitName, primary, secondary }: RateLimits): void {
    const known = this.byId.get(limitId ?? MAIN);
    this.byId.set(limitId ?? MAIN, {
      limitId,
      limitName: limitName ?? known?.limitName,
      primary: primary ?? known?.primary,
      secondary: secondary ?? known?.secondary,
    });
  }
}
