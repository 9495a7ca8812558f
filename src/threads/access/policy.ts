import { isDeepStrictEqual } from "node:util";
import type { AccessRules } from "../../checkout/accessRules";
import type { Access, AccessChoice } from "../../messages/access";
import { type AccessParams, type ApprovalPolicy, approvalPolicy } from "../../protocol/access";
import { builtIn, describeProfile, type Level, levelOf } from "./profiles";

interface Sandbox {
  permissions: string;
  /** Overrides what the `permissions` profile may write. The profile's deny rules still apply. */
  level?: Level;
  /** Send the older `sandbox` parameter, since only that obeys the config's `[sandbox_workspace_write]`. */
  older?: boolean;
  writesAnywhere: boolean;
}

/** The settings for a choice of access. All are explicit, so that a resumed thread keeps no wider one. */
export type Policy = Sandbox & AccessParams;

const levelOfMode = new Map<string | undefined, Level>([
  ["read-only", "read"],
  ["danger-full-access", "full"],
]);

const isAllowed = (profile: string, { profiles }: AccessRules) =>
  profiles.some(({ id, allowed }) => id === profile && allowed);

/**
 * If an organisation lists the allowed profiles, Codex accepts no others and ignores the older sandbox
 * settings.
 */
const onlyListed = ({ requirements }: AccessRules) => !!requirements.allowedPermissionProfiles;

/** The profiles that apply unless the user picks another, highest priority first. */
function inForce(rules: AccessRules): string[] {
  const own = rules.selected.filter((profile) => !onlyListed(rules) || isAllowed(profile, rules));
  return own.length ? own : [rules.requirements.defaultPermissions ?? []].flat();
}

/** Whether a custom profile of the user's applies. Choosing a built-in one by name would drop its rules. */
export const hasOwnProfile = (rules: AccessRules) =>
  !onlyListed(rules) && inForce(rules).some((profile) => !levelOf(profile));

const traitsOf = (profile: string, { config }: AccessRules) =>
  describeProfile(profile, config.permissions ?? {});

function named(profile: string | undefined, rules: AccessRules): Sandbox | undefined {
  if (!profile || !isAllowed(profile, rules)) return undefined;
  return { permissions: profile, writesAnywhere: traitsOf(profile, rules).writesAnywhere };
}

/**
 * The sandbox for a level. Undefined if the level is not allowed, or would drop a rule of the custom profile.
 */
function sandboxAt(level: Level, rules: AccessRules): Sandbox | undefined {
  const plain = named(builtIn[level], rules);
  const own = inForce(rules).find((profile) => !levelOf(profile));
  if (!plain || !own) {
    const older = level === "workspace" && !onlyListed(rules) && !!rules.config.sandbox_workspace_write;
    return plain && { ...plain, older };
  }
  const { deniesPaths, deniesDomains, limitsReading, protectsPaths } = traitsOf(own, rules);
  // When the level is overridden, Codex keeps a profile's denied paths but drops these other restrictions.
  const wouldDrop = { read: limitsReading, workspace: limitsReading || protectsPaths, full: deniesDomains };
  if (wouldDrop[level]) return undefined;
  if (!deniesPaths) return plain;
  return level === "full" && onlyListed(rules) ? undefined : { ...plain, permissions: own, level };
}

/** The sandbox that the config selects, or the Workspace level if it selects none. */
function usualSandbox(rules: AccessRules): Sandbox | undefined {
  const mode = onlyListed(rules) ? undefined : rules.sandboxMode;
  const [profile] = mode ? [] : inForce(rules);
  const wanted = profile ? named(profile, rules) : sandboxAt(levelOfMode.get(mode) ?? "workspace", rules);
  return wanted ?? sandboxAt("read", rules) ?? named(rules.requirements.defaultPermissions ?? "", rules);
}

/** The first of the `wanted` approval policies that the organisation allows. */
function approvalAmong(wanted: ApprovalPolicy[], { requirements }: AccessRules): ApprovalPolicy | undefined {
  const allowed = requirements.allowedApprovalPolicies;
  return wanted.find((policy) => allowed?.some((each) => isDeepStrictEqual(each, policy)) ?? true);
}

const allowsReviewer = (reviewer: string, { requirements }: AccessRules) =>
  requirements.allowedApprovalsReviewers?.includes(reviewer) ?? true;

const asking = ({ untrusted }: AccessRules): ApprovalPolicy => (untrusted ? "untrusted" : "on-request");

/** Adds the config's approval settings to a sandbox, or the organisation's if those are not allowed. */
function asConfigured(sandbox: Sandbox | undefined, rules: AccessRules, wanted?: ApprovalPolicy) {
  const { approval_policy: configured, approvals_reviewer: reviewer } = rules.config;
  const candidates = [
    wanted ?? configured ?? asking(rules),
    ...(rules.requirements.allowedApprovalPolicies ?? []),
  ];
  // An approval policy that this version does not know counts as the strictest.
  const approval = approvalAmong(
    candidates.map((each) => approvalPolicy.catch("untrusted").parse(each)),
    rules,
  );
  const wantsUser = (reviewer ?? "user") === "user" || !allowsReviewer("auto_review", rules);
  const approvalsReviewer = wantsUser && allowsReviewer("user", rules) ? "user" : "auto_review";
  return (
    sandbox && approval && ({ ...sandbox, approvalPolicy: approval, approvalsReviewer } satisfies Policy)
  );
}

/** Names the user as the reviewer of approvals, because some accounts default to a model. */
function askingTheUser(sandbox: Sandbox | undefined, rules: AccessRules, wanted = asking(rules)) {
  const approval = allowsReviewer("user", rules) ? approvalAmong([wanted, "untrusted"], rules) : undefined;
  return (
    sandbox &&
    approval &&
    ({ ...sandbox, approvalPolicy: approval, approvalsReviewer: "user" } satisfies Policy)
  );
}

const modes: Record<Access, (rules: AccessRules) => Policy | undefined> = {
  auto: (rules) => asConfigured(usualSandbox(rules), rules),
  // If a read-only sandbox would drop rules, keep the usual one: `untrusted` still asks before every write.
  ask: (rules) =>
    askingTheUser(sandboxAt("read", rules), rules) ?? askingTheUser(usualSandbox(rules), rules, "untrusted"),
  workspace: (rules) => askingTheUser(sandboxAt("workspace", rules), rules),
  full: (rules) => asConfigured(sandboxAt("full", rules), rules, "never"),
};

/** Undefined for a choice that the rules do not allow. */
export function policyFor({ access, permissions }: AccessChoice, rules: AccessRules): Policy | undefined {
  return permissions ? asConfigured(named(permissions, rules), rules) : modes[access](rules);
}
