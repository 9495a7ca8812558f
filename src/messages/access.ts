export const accessModes = ["auto", "ask", "workspace", "full"] as const;
export type Access = (typeof accessModes)[number];

export interface AccessChoice {
  access: Access;
  /** A Codex permission profile to use instead of the one that Codex's config selects. */
  permissions?: string;
}

export interface AccessOption extends AccessChoice {
  id: string;
  label: string;
  detail: string;
}

const modeNames: Record<Access, { label: string; detail: string }> = {
  auto: { label: "Auto", detail: "As your Codex config says, or else as Workspace" },
  ask: { label: "Ask first", detail: "Reads freely, and asks before every write" },
  workspace: { label: "Workspace", detail: "Writes in the workspace, and asks for anything more" },
  full: { label: "Full access", detail: "No sandbox, and no questions" },
};

export function accessOption({ access, permissions }: AccessChoice, description?: string): AccessOption {
  if (!permissions) return { id: access, access, ...modeNames[access] };
  const detail = description ?? "A permission profile of your Codex config or your organisation";
  return { id: `profile:${permissions}`, access, permissions, label: permissions, detail };
}
