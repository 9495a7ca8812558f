import type { Model } from "../../messages/models";
import { FAST_TIER, type ListedModel } from "../../protocol/account";

/** What the pickers show of an entry in Codex's catalogue. */
export function toModel(listed: ListedModel): Model {
  const { supportedReasoningEfforts: efforts, upgradeInfo } = listed;
  const fast = listed.serviceTiers?.find(({ id }) => id === FAST_TIER);
  return {
    id: listed.model,
    label: listed.displayName,
    description: listed.description ?? undefined,
    isDefault: listed.isDefault,
    defaultEffort: listed.defaultReasoningEffort,
    efforts: efforts.map(({ reasoningEffort }) => reasoningEffort),
    effortDescriptions: Object.fromEntries(
      efforts.map(({ reasoningEffort, description }) => [reasoningEffort, description ?? undefined]),
    ),
    fast: fast && { description: fast.description ?? undefined },
    upgrade: upgradeInfo
      ? {
          to: upgradeInfo.model,
          retiresAt: upgradeInfo.retirementAt ? upgradeInfo.retirementAt * 1000 : undefined,
          remark: upgradeInfo.upgradeCopy ?? undefined,
        }
      : undefined,
  };
}
