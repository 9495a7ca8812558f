import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AccessParams, Grant, SandboxPolicy } from "../../protocol/access";
import type { LoadParams } from "../../protocol/threads";
import type { Policy } from "./policy";
import { builtIn, type Level, levelOf, levels } from "./profiles";

export function accessParams({ permissions, approvalPolicy, approvalsReviewer }: Policy): AccessParams {
  return { permissions, approvalPolicy, approvalsReviewer };
}

export function loadParams(policy: Policy): LoadParams {
  return {
    ...accessParams(policy),
    ...(policy.older && { permissions: undefined, sandbox: "workspace-write" }),
  };
}

/** The sandbox for a level. Sent to a thread that is already loaded, it keeps the profile's denied paths. */
export function sandboxPolicy(level: Level, folders: string[]): SandboxPolicy {
  if (level === "read") return { type: "readOnly", networkAccess: false };
  // Without a sandbox no path could be denied, so full access is a sandbox that can write the whole disk.
  const everywhere = folders.flatMap((folder) => [path.parse(folder).root, path.join(folder, ".git")]);
  return {
    type: "workspaceWrite",
    writableRoots: level === "full" ? [...everywhere, ...folders] : folders,
    networkAccess: level === "full",
    excludeTmpdirEnvVar: false,
    excludeSlashTmp: false,
  };
}

const levelOfSandbox = new Map<string, Level>([
  ["readOnly", "read"],
  ["workspaceWrite", "workspace"],
]);

/** Describes any access that Codex granted beyond the policy, which it can do without a warning. */
export function excessOf(grant: Grant, policy: Policy): string | undefined {
  const profile = grant.activePermissionProfile?.id;
  const given = levelOfSandbox.get(grant.sandbox.type) ?? "full";
  const asked = policy.level ?? levelOf(policy.permissions);
  const narrower = asked && levels.indexOf(given) <= levels.indexOf(asked);
  // A different custom profile never passes, because its sandbox type does not show what it allows.
  const within =
    profile === policy.permissions || asked === "full" || (narrower && (!profile || levelOf(profile)));
  if (!within) return `the permission profile “${profile ?? builtIn[given]}”`;

  const asksEnough = grant.approvalPolicy === "untrusted" || policy.approvalPolicy === "never";
  if (!asksEnough && !isDeepStrictEqual(grant.approvalPolicy, policy.approvalPolicy)) {
    return `the approval policy ${JSON.stringify(grant.approvalPolicy)}`;
  }
  const byModel = policy.approvalsReviewer === "user" && grant.approvalsReviewer !== "user";
  return byModel ? "a model as the reviewer of its requests" : undefined;
}
