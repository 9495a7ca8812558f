/** Codex answered a request with an error, so it did not act on it. */
export class RequestRefused extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

/** No answer came, so Codex may or may not have acted on the request. */
export class NoAnswer extends Error {}
