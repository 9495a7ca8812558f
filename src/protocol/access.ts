import * as z from "zod";

export const approvalPolicy = z.union([
  z.enum(["untrusted", "on-request", "never"]),
  z.object({
    granular: z.looseObject({
      sandbox_approval: z.boolean(),
      rules: z.boolean(),
      skill_approval: z.boolean(),
      request_permissions: z.boolean(),
      mcp_elicitations: z.boolean(),
    }),
  }),
]);
export type ApprovalPolicy = z.infer<typeof approvalPolicy>;

/** One `[permissions.NAME]` table. `filesystem` maps a path to an access level, or to a table of subpaths. */
export const permissionTable = z.object({
  extends: z.string().nullish(),
  filesystem: z
    .record(z.string(), z.union([z.string(), z.record(z.string(), z.string()), z.number(), z.null()]))
    .nullish(),
  network: z
    .object({ enabled: z.boolean().nullish(), domains: z.record(z.string(), z.string()).nullish() })
    .nullish(),
});
export type PermissionTable = z.infer<typeof permissionTable>;

export const permissionProfile = z.object({
  id: z.string(),
  description: z.string().nullish(),
  allowed: z.boolean(),
});
export type PermissionProfile = z.infer<typeof permissionProfile>;

/** What an organisation's `requirements.toml` allows. A missing list allows all. */
export const requirements = z.object({
  allowedApprovalPolicies: z.array(z.unknown()).nullish(),
  allowedApprovalsReviewers: z.array(z.string()).nullish(),
  allowedPermissionProfiles: z.record(z.string(), z.boolean().optional()).nullish(),
  defaultPermissions: z.string().nullish(),
});
export type Requirements = z.infer<typeof requirements>;

/** The access that Codex has given a thread, which need not be what it was asked for. */
export const grant = z.object({
  sandbox: z.object({
    type: z.string(),
    networkAccess: z.union([z.boolean(), z.string()]).optional(),
    /** Those beside the working directory. */
    writableRoots: z.array(z.string()).optional(),
    excludeTmpdirEnvVar: z.boolean().optional(),
    excludeSlashTmp: z.boolean().optional(),
  }),
  runtimeWorkspaceRoots: z.array(z.string()).optional(),
  activePermissionProfile: z.object({ id: z.string() }).nullish(),
  approvalPolicy: z.unknown(),
  approvalsReviewer: z.string(),
});
export type Grant = z.infer<typeof grant>;

export type SandboxPolicy =
  | { type: "readOnly"; networkAccess: boolean }
  | {
      type: "workspaceWrite";
      writableRoots: string[];
      networkAccess: boolean;
      excludeTmpdirEnvVar: boolean;
      excludeSlashTmp: boolean;
    };

export interface AccessParams {
  /** A permission profile. The older `sandbox` parameter would drop the deny rules of the user's profile. */
  permissions: string;
  approvalPolicy: ApprovalPolicy;
  /** With `auto_review`, a model answers the approvals and we are never asked. */
  approvalsReviewer: "user" | "auto_review";
}

export type AccessUpdate = AccessParams | { sandboxPolicy: SandboxPolicy };
