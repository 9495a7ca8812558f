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

/** The tables of a profile and of those that it extends, base first. */
function chainOf(profile: string | null | undefined, tables: Tables): PermissionTable[] {
  if (!profile) return [];
  // Remove the profile from the tables, so that profiles which extend each other cannot recurse for ever.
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

/** The restrictions of a permission profile that decide which access modes can be offered. */
export function describeProfile(profile: string, tables: Tables) {
  const chain = chainOf(profile, tables);
  const rules = pathRules(chain);
  const ofRoot = new Map(rules).get(":root");
  return {
    // Codex does not show the tables of an organisation's profile, so assume that it denies paths.
    deniesPaths: !chain.length || rules.some(([, access]) => access === "deny"),
    deniesDomains: chain.some(({ network }) => Object.values(network?.domains ?? {}).includes("deny")),
    // A profile that extends no built-in one can read only the paths that it lists.
    limitsReading: chain.length > 0 && (ofRoot ? ofRoot === "deny" : !chain[0]?.extends),
    protectsPaths: rules.some(([path, access]) => access === "read" && !isWholePlace(path)),
    writesAnywhere: profile === builtIn.full || ofRoot === "write",
  };
}

/** Whether the profile by itself allows no more than the sandbox of a level does. */
export function staysWithin(profile: string, tables: Tables, level: Level): boolean {
  const chain = chainOf(profile, tables);
  // Codex does not show the tables of an organisation's profile.
  if (level === "full" || !chain[0]) return level === "full";
  const base = levelOf(chain[0].extends ?? builtIn.read) ?? "full";
  const writes = pathRules(chain).filter(([, access]) => access === "write");
  return (
    levels.indexOf(base) <= levels.indexOf(level) &&
    writes.every(([path]) => level === "workspace" && path === ":workspace_roots") &&
    !chain.some(({ network }) => network?.enabled)
  );
}
