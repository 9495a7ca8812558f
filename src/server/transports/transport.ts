/** Carries JSON messages to and from one app-server. One that is too large comes in shortened. */
export interface Transport {
  /** Never throws: a link that has broken reports that through `closed`. */
  send(message: string): void;
  /** Starts the flow of messages. Call it before the event loop turns. */
  listen(onMessage: (text: string) => void): void;
  /**
   * Resolves after the last message, once any process that we started for the link has ended.
   * The value is a reason that is fit to show.
   */
  readonly closed: Promise<string>;
  close(): void;
}
