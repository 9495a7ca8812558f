import type { Unavailable } from "../../messages/view";
import { RequestRefused } from "../../server/errors";

/** The thread would not have the access that the user chose, so no turn may start. */
export class WrongAccess extends Error {}

/** The thread cannot take messages. */
export class ThreadUnavailable extends Error {
  constructor(readonly why: Unavailable) {
    super(why.detail);
  }
}

export const ARCHIVED: Unavailable = { cause: "archived", detail: "Restore it to carry on." };

export const isRefusal = (error: unknown, pattern: RegExp): boolean =>
  error instanceof RequestRefused && pattern.test(error.message);

/** That includes an empty rollout file, which a kill at the very start of a first turn leaves behind. */
export const isUnknownThread = (error: unknown): boolean =>
  isRefusal(
    error,
    /no rollout found|rollout at .* is empty|not materialized|thread not (loaded|found)|list is not supported yet/,
  );

export function whyUnavailable(error: RequestRefused): Unavailable {
  if (isRefusal(error, /active writer/)) {
    return {
      cause: "elsewhere",
      detail: "Another window or the Codex CLI is writing to it. Close it there, or fork it.",
    };
  }
  if (isRefusal(error, /is archived/)) return ARCHIVED;
  if (isUnknownThread(error)) {
    return { cause: "gone", detail: "It was deleted, or belongs to another CODEX_HOME." };
  }
  return { cause: "failed", detail: error.message };
}
