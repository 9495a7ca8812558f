import type { AccessRules } from "../../checkout/accessRules";
import {
  type Access,
  type AccessChoice,
  accessModes,
  type AccessOption,
  accessOption,
} from "../../messages/access";
import { hasOwnProfile, policyFor } from "./policy";
import { builtIn } from "./profiles";

const usualProfile = new Map<Access, string>([
  ["ask", builtIn.read],
  ["workspace", builtIn.workspace],
  ["full", builtIn.full],
]);

/** What the user may choose: the modes that the rules allow, then the named profiles. */
export function accessOptions(rules: AccessRules | undefined): AccessOption[] {
  const allowed = (choice: AccessChoice) => !rules || policyFor(choice, rules);
  const modes = accessModes.filter((access) => allowed({ access }));
  // Hide a built-in profile if a mode already offers it, or if choosing it would drop the user's own rules.
  const hidden =
    rules && hasOwnProfile(rules) ? Object.values(builtIn) : modes.map((access) => usualProfile.get(access));
  return [
    ...modes.map((access) => accessOption({ access })),
    ...(rules?.profiles ?? [])
      .filter(({ id }) => !hidden.includes(id))
      .map(({ id, description }) =>
        accessOption({ access: "auto", permissions: id }, description ?? undefined),
      )
      .filter(allowed),
  ];
}
