/** Why the server could not be started or kept running. It stays in such a state until `restart` is called. */
export type StartFailure =
  | { state: "missing"; reason: string }
  | { state: "tooOld"; version: string; reason: string }
  /** `stderr` is the redacted end of what the Codex process wrote there. */
  | { state: "failed"; reason: string; stderr: string };

/** The request was turned down, so Codex did not act on it. */
export class RequestRefused extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** No usable answer came, so Codex may or may not have acted on the request. */
export class NoAnswer extends Error {}

/** Trying again would not help: the user has to act first. */
export class CannotStart extends Error {
  constructor(readonly status: StartFailure) {
    super(status.reason);
  }

  static because(reason: string, stderr = ""): CannotStart {
    return new CannotStart({ state: "failed", reason, stderr });
  }
}

/** A `catch` handler that turns a refused request into `fallback`, and rethrows any other error. */
export const ifRefused =
  <T>(fallback: T) =>
  (error: unknown): T => {
    if (error instanceof RequestRefused) return fallback;
    throw error;
  };
