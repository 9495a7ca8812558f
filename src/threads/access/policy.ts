import { isDeepStrictEqual } from "node:util";
import type { AccessRules } from "../../checkout/accessRules";
import type { Access, AccessChoice } from "../../messages/access";
import { type AccessParams, type ApprovalPolicy, approvalPolicy } from "../../protocol/access";
import { builtIn, describeProfile, type Level, levelOf } from "./profiles";

interface Sandbox {
  permissions: string;
  /** Takes the place of what that profile may write. Its deny rules stay. */
  level?: Level;
  /** Only the older `sandbox` parameter heeds the config's `[sandbox_workspace_write]`. */
  older?: boolean;
  writesAnywhere: boolean;
}

/** What a choice of access comes to. All of it is said, so that a resumed thread keeps nothing wider. */
export type Policy = Sandbox & AccessParams;

const levelOfMode = new Map<string | undefined, Level>([
  ["read-only", "read"],
  ["danger-full-access", "full"],
]);

const isAllowed = (profile: string, { profiles }: AccessRules) =>
  profiles.some(({ id, allowed }) => id === profile && allowed);

/** Under an organisation's list of profiles, Codex takes no other, and ignores the older settings. */
const onlyListed = ({ requirements }: AccessRules) => !!requirements.allowedPermissionProfiles;

/** The profiles whose rules hold unless the user names another, the one that wins first. */
function inForce(rules: AccessRules): string[] {
  const own = rules.selected.filter((profile) => !onlyListed(rules) || isAllowed(profile, rules));
  return own.length ? own : [rules.requirements.defaultPermissions ?? []].flat();
}

/** Choosing one of Codex's own profiles by name would drop the rules of the user's. */
export const hasOwnProfile = (rules: AccessRules) =>
  !onlyListed(rules) && inForce(rules).some((profile) => !levelOf(profile));

const traitsOf = (profile: string, { config }: AccessRules) =>
  describeProfile(profile, config.permissions ?? {});

function named(profile: string | undefined, rules: AccessRules): Sandbox | undefined {
  if (!profile || !isAllowed(profile, rules)) return undefined;
  return { permissions: profile, writesAnywhere: traitsOf(profile, rules).writesAnywhere };
}

/** Undefined if the level is not allowed, or could be had only by dropping a rule. */
function sandboxAt(level: Level, rules: AccessRules): Sandbox | undefined {
  const plain = named(builtIn[level], rules);
  const own = inForce(rules).find((profile) => !levelOf(profile));
  if (!plain || !own) {
    const older = level === "workspace" && !onlyListed(rules) && !!rules.config.sandbox_workspace_write;
    return plain && { ...plain, older };
  }
  const { deniesPaths, deniesDomains, limitsReading, protectsPaths } = traitsOf(own, rules);
  // Codex keeps a profile's denied paths under another level, and none of these.
  const wouldDrop = { read: limitsReading, workspace: limitsReading || protectsPaths, full: deniesDomains };
  if (wouldDrop[level]) return undefined;
  if (!deniesPaths) return plain;
  return level === "full" && onlyListed(rules) ? undefined : { ...plain, permissions: own, level };
}

/** What the config selects. Where it selects nothing, that is Workspace. */
function usualSandbox(rules: AccessRules): Sandbox | undefined {
  const mode = onlyListed(rules) ? undefined : rules.sandboxMode;
  const [profile] = mode ? [] : inForce(rules);
  const wanted = profile ? named(profile, rules) : sandboxAt(levelOfMode.get(mode) ?? "workspace", rules);
  return wanted ?? sandboxAt("read", rules) ?? named(rules.requirements.defaultPermissions ?? "", rules);
}

/** The first of the wanted ones that is allowed. */
function approvalAmong(wanted: ApprovalPolicy[], { requirements }: AccessRules): ApprovalPolicy | undefined {
  const allowed = requirements.allowedApprovalPolicies;
  return wanted.find((policy) => allowed?.some((each) => isDeepStrictEqual(each, policy)) ?? true);
}

const allowsReviewer = (reviewer: string, { requirements }: AccessRules) =>
  requirements.allowedApprovalsReviewers?.includes(reviewer) ?? true;

const asking = ({ untrusted }: AccessRules): ApprovalPolicy => (untrusted ? "untrusted" : "on-request");

/** Approvals as the config has them, or else as an organisation requires. */
function asConfigured(sandbox: Sandbox | undefined, rules: AccessRules, wanted?: ApprovalPolicy) {
  const { approval_policy: configured, approvals_reviewer: reviewer } = rules.config;
  const candidates = [
    wanted ?? configured ?? asking(rules),
    ...(rules.requirements.allowedApprovalPolicies ?? []),
  ];
  // One that this version does not know counts as the strictest.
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

/** Left unsaid, some accounts get a model as their reviewer. */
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
  // Where no read-only sandbox can keep the rules, `untrusted` asks before every write within them.
  ask: (rules) =>
    askingTheUser(sandboxAt("read", rules), rules) ?? askingTheUser(usualSandbox(rules), rules, "untrusted"),
  workspace: (rules) => askingTheUser(sandboxAt("workspace", rules), rules),
  full: (rules) => asConfigured(sandboxAt("full", rules), rules, "never"),
};

/** Undefined for a choice that the rules do not allow. */
export function policyFor({ access, permissions }: AccessChoice, rules: AccessRules): Policy | undefined {
  return permissions ? asConfigured(named(permissions, rules), rules) : modes[access](rules);
}
