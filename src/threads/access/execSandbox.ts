import * as z from "zod";
import type { AccessRules } from "../../checkout/accessRules";
import type { RequestParams } from "../../protocol/requests";
import type { Policy } from "./policy";
import { staysWithin } from "./profiles";

const workspaceWrite = z.object({
  writable_roots: z.array(z.string()).default([]),
  network_access: z.boolean().default(false),
  exclude_tmpdir_env_var: z.boolean().default(false),
  exclude_slash_tmp: z.boolean().default(false),
});

/**
 * The sandbox for a command of ours, which is never wider than the thread's. Codex takes either a profile, or a policy
 * that drops the profile's denied paths and always lets the command write in the server's own directory.
 */
export function execSandbox(
  { permissions, level, older }: Policy,
  { config }: AccessRules,
  { folders, serverCwd }: { folders: string[]; serverCwd: string | undefined },
): Pick<RequestParams["command/exec"], "permissionProfile" | "sandboxPolicy"> {
  if (level && !staysWithin(permissions, config.permissions ?? {}, level)) {
    throw new Error(
      `Outside a turn, Codex cannot narrow your profile “${permissions}” to this thread's access. Choose Auto access.`,
    );
  }
  if (!older || !folders.includes(serverCwd ?? "")) return { permissionProfile: permissions };
  const table = workspaceWrite.parse(config.sandbox_workspace_write);
  return {
    sandboxPolicy: {
      type: "workspaceWrite",
      writableRoots: [...folders, ...table.writable_roots],
      networkAccess: table.network_access,
      excludeTmpdirEnvVar: table.exclude_tmpdir_env_var,
      excludeSlashTmp: table.exclude_slash_tmp,
    },
  };
}
