import { unlessDiskFull } from "../../base/diskFull";
import type { AccessRules } from "../../checkout/accessRules";
import type { AccessChoice } from "../../messages/access";
import type { FolderDefaults } from "../services";
import { policyFor } from "./policy";
import { builtIn } from "./profiles";

/** Full access that a folder's own config gives, and the user did not choose, waits until they accept it. */
export class Consent {
  private readonly refused = new Set<string>();

  constructor(private readonly folder: Pick<FolderDefaults, "value" | "acceptFullAccess">) {}

  /** Throws at the first try of a `request`. Trying the same one again accepts, for the whole folder. */
  async require(rules: AccessRules | undefined, choice: AccessChoice, request: string): Promise<void> {
    const chosen = choice.permissions ? choice.permissions === builtIn.full : choice.access === "full";
    const given = rules?.setByProject && policyFor(choice, rules)?.writesAnywhere;
    if (!given || chosen || this.folder.value.acceptsFullAccess) return;
    if (this.refused.has(request)) {
      await unlessDiskFull(this.folder.acceptFullAccess());
      return;
    }
    this.refused.add(request);
    throw new Error(
      "This folder's own Codex config gives full access. Try again to accept that, or choose another access.",
    );
  }
}
