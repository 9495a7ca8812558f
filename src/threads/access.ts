import type { Access } from "../messages/view";
import type { CodexConfig } from "../protocol/config";
import type { LoadParams, SandboxPolicy } from "../protocol/threads";

type Policy = Pick<LoadParams, "sandbox" | "permissions" | "approvalPolicy" | "approvalsReviewer">;

const policies = {
  ask: { sandbox: "read-only", approvalPolicy: "on-request" },
  workspace: { sandbox: "workspace-write", approvalPolicy: "on-request" },
  full: { sandbox: "danger-full-access", approvalPolicy: "never" },
} as const;

/** Spelled out even for `auto`, so that a resumed thread never keeps the wider access it once had. */
export function policyFor(access: Access, config: CodexConfig): Policy {
  // Left unsaid, some accounts get a model as their reviewer.
  if (access !== "auto") return { ...policies[access], approvalsReviewer: "user" };
  const sandbox = Object.values(policies).find((policy) => policy.sandbox === config.sandbox_mode)?.sandbox;
  const approval = config.approval_policy ?? "on-request";
  return {
    ...(config.default_permissions && !sandbox
      ? { permissions: config.default_permissions }
      : { sandbox: sandbox ?? "workspace-write" }),
    approvalPolicy: approval === "on-request" || approval === "never" ? approval : undefined,
    approvalsReviewer: (config.approvals_reviewer ?? "user") === "user" ? "user" : "auto_review",
  };
}

/** The same policy for one turn, for when the thread cannot be reloaded. It errs on the strict side. */
export function turnPolicy({ sandbox, approvalPolicy, approvalsReviewer }: Policy, writableRoots: string[]) {
  const sandboxPolicy: SandboxPolicy =
    sandbox === "danger-full-access"
      ? { type: "dangerFullAccess" }
      : sandbox === "workspace-write"
        ? {
            type: "workspaceWrite",
            writableRoots,
            networkAccess: false,
            excludeTmpdirEnvVar: false,
            excludeSlashTmp: false,
          }
        : { type: "readOnly", networkAccess: false };
  return { sandboxPolicy, approvalPolicy, approvalsReviewer };
}
