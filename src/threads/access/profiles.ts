import type { PermissionTable } from "../../protocol/access";

/** How much a sandbox may write, least first. */
export const levels = ["read", "workspace", "full"] as const;
export type Level = (typeof levels)[number];

export const builtIn: Record<Level, string> = {
  read: ":read-only",
  workspace: ":workspace",
  full: ":danger-full-access",
};
export const levelOf = (profile: string) => levels.find((level) => builtIn[level] === profile);

type Tables = Record<string, PermissionTable>;

/** A profile's table after those that it extends. */
function chainOf(profile: string | null | undefined, tables: Tables): PermissionTable[] {
  if (!profile) return [];
  // Taken out of the rest, so that profiles which extend each other end.
  const { [profile]: table, ...rest } = tables;
  return table ? [...chainOf(table.extends, rest), table] : [];
}

/** Each path that the tables name, with its access. */
function pathRules(chain: PermissionTable[]): [string, unknown][] {
  const written = chain.flatMap(({ filesystem }) => Object.entries(filesystem ?? {}));
  const rules = written.flatMap(([root, value]): [string, unknown][] =>
    value && typeof value === "object"
      ? Object.entries(value).map(([below, access]) => [below === "." ? root : `${root}/${below}`, access])
      : [[root, value]],
  );
  return [...new Map(rules)];
}

/** Such as `:root` or `:workspace_roots`, with no path below it. */
const isWholePlace = (path: string) => /^:\w+$/.test(path);

/** What a permission profile rules out, as far as the choice of a mode depends on it. */
export function describeProfile(profile: string, tables: Tables) {
  const chain = chainOf(profile, tables);
  const rules = pathRules(chain);
  const ofRoot = new Map(rules).get(":root");
  return {
    // Codex does not show what is in an organisation's profile.
    deniesPaths: !chain.length || rules.some(([, access]) => access === "deny"),
    deniesDomains: chain.some(({ network }) => Object.values(network?.domains ?? {}).includes("deny")),
    // One that extends none of Codex's own can read only what it lists.
    limitsReading: chain.length > 0 && (ofRoot ? ofRoot === "deny" : !chain[0]?.extends),
    protectsPaths: rules.some(([path, access]) => access === "read" && !isWholePlace(path)),
    writesAnywhere: profile === builtIn.full || ofRoot === "write",
  };
}
