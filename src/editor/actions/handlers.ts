import type { ActionArgs, ActionName, ActionResult } from "../../messages/actions";
import type { Target } from "../target";

export type Handlers = {
  [Name in Exclude<ActionName, "command">]: (
    target: Target,
    args: ActionArgs<Name>,
  ) => Promise<ActionResult<Name>> | ActionResult<Name>;
};
