import type * as vscode from "vscode";
import { realPath } from "../../base/paths";
import { planAt } from "../../threads";
import type { Place, Sessions } from "../shared/sessions";
import { currentPlace } from "./chat";
import type { Target } from "./feature";

/** A thread that may change the file: the target's, or else the current one of the file's folder. */
export function placeFor(
  sessions: Pick<Sessions, "holding">,
  target: Target,
  uri: vscode.Uri | undefined,
): Place {
  const session = sessions.holding(uri);
  return !session || target.thread.status.folders.includes(session.folder) ? target : currentPlace(session);
}

/** The thread and the plan whose document this is. */
export function planIn(
  { all }: Pick<Sessions, "all">,
  uri: vscode.Uri,
): (Place & { id: string }) | undefined {
  const file = realPath(uri.fsPath);
  return all.flatMap((session) =>
    [planAt(session.store, file)].flatMap((plan) => (plan ? { session, ...plan } : [])),
  )[0];
}
