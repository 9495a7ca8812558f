/** Carries JSON messages to and from one app-server. An oversized incoming message is shortened. */
export interface Transport {
  /** Never throws. A broken connection is reported through `closed`. */
  send(message: string): void;
  /** Starts delivering messages. Call it before the event loop's next turn, or the first ones may be lost. */
  listen(onMessage: (text: string) => void): void;
  /**
   * Resolves after the last message, once any process that we started for this transport has ended. The value
   * is a reason to show the user.
   */
  readonly closed: Promise<string>;
  close(): void;
}
