import type * as vscode from "vscode";
import { realPath } from "../../base/paths";
import type { Worktree } from "../../checkout/worktree";
import type { Session } from "../../session/session";
import { planAt } from "../../threads";
import type { Place, Sessions } from "../shared/sessions";
import { currentPlace } from "./chat";
import type { Target } from "./feature";

/** A thread that may change the file: the target's, or else that of the file's worktree, or the current one of its folder. */
export function placeFor(
  sessions: Pick<Sessions, "holding">,
  target: Target,
  uri: vscode.Uri | undefined,
): Place {
  const session = sessions.holding(uri);
  if (!session || !uri) return target;
  const { checkout, status } = target.thread;
  const worktree = session.worktrees.holding(uri.fsPath);
  if (worktree) return worktree === checkout.worktree ? target : (placeIn(session, worktree) ?? target);
  return status.folders.includes(checkout.own(session.folder)) ? target : currentPlace(session);
}

/** Of the threads that share a worktree, the side bar's, or else the first that is not archived. */
export function placeIn(session: Session, worktree: Worktree): Place | undefined {
  const keys = session.worktrees.activeIn(worktree);
  const key = keys.find((each) => each === session.record.value.current) ?? keys[0];
  return key ? { session, key } : undefined;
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
