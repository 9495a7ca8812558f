import { quote } from "../../base/quote";
import type { Conflict, TransferOptions } from "../../changes";
import { plural } from "../../messages/words";

/** How many items `inAFewWords` names. */
export const NAMED = 3;
const NAMED_TO_MODEL = 100;
const MAX_BRANCH_CHARS = 50;

/** For a notification or a row, which have no room for a list. */
export function inAFewWords(items: string[], separator = ", ", shown = NAMED): string {
  const more = items.length > shown ? ` and ${items.length - shown} more` : "";
  return items.slice(0, shown).join(separator) + more;
}

export type Verb = "Apply" | "Update" | "Move";

export interface NamedConflict extends Conflict {
  name: string;
  isUnsaved: boolean;
}

/** One answer to a conflict. With no `options`, Codex is to resolve it. */
export interface Way {
  label: string;
  description: string;
  options?: TransferOptions;
}

export const describe = ({ name, reason }: { name: string; reason: string }) => `${name}: ${reason}`;

/** The ways on from these conflicts. A move takes all of its files or none, so it has no way that leaves one out. */
export function waysOn(
  verb: Verb,
  conflicts: NamedConflict[],
  { cleanCount, replaced, hasCodex }: { cleanCount: number; replaced: boolean; hasCodex: boolean },
): Way[] {
  const names = (some: NamedConflict[]) => inAFewWords(some.map(({ name }) => name));
  const markable = conflicts.filter(({ remedy }) => remedy);
  const unmarkable = conflicts.filter(({ remedy }) => !remedy);
  const replaceable = unmarkable.filter(({ isUnsaved }) => !isUnsaved);
  const mayLeaveOut = verb !== "Move";
  const [source, target] = verb === "Update" ? ["Folder", "worktree"] : ["Worktree", "folder"];
  const leaves = unmarkable.length > 0 ? `. Leaves out ${names(unmarkable)}` : "";

  const ways: (Way | false)[] = [
    markable.length > 0 &&
      hasCodex && {
        label: "Have Codex Resolve It",
        description: "In the worktree, so your folder stays as it is",
      },
    markable.length > 0 &&
      (mayLeaveOut || unmarkable.length === 0) && {
        label: `${verb} with Conflict Markers`,
        description: `Puts both versions in the ${target}${leaves}`,
        options: { withMarkers: true, skipConflicts: mayLeaveOut },
      },
    mayLeaveOut &&
      cleanCount > 0 && {
        label: `${verb} ${plural(cleanCount, "Other File")}`,
        description: `Leaves out ${names(conflicts)}`,
        options: { skipConflicts: true },
      },
    replaceable.length > 0 &&
      !replaced && {
        label: `Take the ${source}'s Version`,
        description: `Replaces the ${target}'s ${names(replaceable)}, where no markers can be put`,
        options: { replace: true },
      },
  ];
  return ways.filter((way) => !!way);
}

export function resolveRequest(names: string[]): string {
  const more = names.length - NAMED_TO_MODEL;
  return [
    "I merged my newer work into this worktree, and it conflicts with yours in these files:",
    "",
    ...names.slice(0, NAMED_TO_MODEL).map((name) => `- ${quote(name)}`),
    ...(more > 0 ? [`- and ${more} more, which a search for the markers finds`] : []),
    "",
    "Each conflict has your lines above `=======` and mine below. Resolve it so that both changes keep " +
      "their intent, and remove the markers. Git has no merge in progress, so only edit the files.",
  ].join("\n");
}

/** Letters of any script, digits and hyphens, all of which Git allows. */
export function branchNameFor(title: string): string {
  let name = "";
  for (const word of title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []) {
    const longer = name ? `${name}-${word}` : Array.from(word).slice(0, MAX_BRANCH_CHARS).join("");
    if (name && longer.length > MAX_BRANCH_CHARS) break;
    name = longer;
  }
  return name;
}

export function diskSize(bytes: number): string {
  const [amount, unit] =
    bytes >= 1e9 ? [bytes / 1e9, "GB"] : bytes >= 1e6 ? [bytes / 1e6, "MB"] : [bytes / 1e3, "kB"];
  return `${amount.toFixed(amount < 10 && unit !== "kB" ? 1 : 0)} ${unit}`;
}
