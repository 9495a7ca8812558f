import type { AccessRules } from "../../checkout/accessRules";
import type { ThreadOptions } from "../../messages/options";
import { policyFor } from "../../threads";

/** Sums up what Auto or a named profile allows now. The other modes mean the same whatever Codex's config says. */
export function grantedBy({ access, permissions }: ThreadOptions, rules: AccessRules): string | undefined {
  const policy = access === "auto" && policyFor({ access, permissions }, rules);
  if (!policy) return undefined;
  const { level, writesAnywhere, approvalPolicy, approvalsReviewer } = policy;
  return JSON.stringify([policy.permissions, level, writesAnywhere, approvalPolicy, approvalsReviewer]);
}
