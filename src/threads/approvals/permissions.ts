import type { Permissions, ServerRequestParams } from "../../protocol/serverRequests";
import type { Prompt } from "./prompt";

function pathName(path: Record<string, unknown>): string {
  const name = path.path ?? path.pattern ?? path.value ?? path;
  return typeof name === "string" ? name : JSON.stringify(name);
}

export function describePermissions({ network, fileSystem }: Permissions): string[] {
  return [
    ...new Set([
      ...(network?.enabled ? ["Network access"] : []),
      ...(fileSystem?.read ?? []).map((path) => `May read ${path}`),
      ...(fileSystem?.write ?? []).map((path) => `May write ${path}`),
      ...(fileSystem?.entries ?? [])
        .filter(({ access }) => access === "read" || access === "write")
        .map(({ access, path }) => `May ${access} ${pathName(path)}`),
    ]),
  ];
}

export function permissionsPrompt({
  reason,
  permissions,
}: ServerRequestParams<"item/permissions/requestApproval">): Prompt {
  const granted = Object.fromEntries(Object.entries(permissions).filter(([, value]) => value !== null));
  const refusal = { permissions: {}, scope: "turn" } as const;
  return {
    title: "Give Codex more access?",
    reason: reason ?? undefined,
    facts: describePermissions(permissions),
    options: [
      {
        label: "Approve",
        role: "approve",
        answer: () => ({ permissions: granted, scope: "turn" }),
      },
      {
        label: "Allow for this session",
        role: "grant",
        consequence: "Later turns keep this access until Codex reloads the thread.",
        answer: () => ({ permissions: granted, scope: "session" }),
      },
      { label: "Decline", role: "decline", answer: () => refusal },
    ],
    dismissal: refusal,
  };
}
