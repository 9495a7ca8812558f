/** Carries whole JSON messages to and from one app-server. */
export interface Transport {
  send(message: string): void;
  /** `closed` is called once, after the last message, with a reason that is fit to show. */
  listen(listener: { message(text: string): void; closed(reason: string): void }): void;
  /** Resolves once the link, and any process that we started for it, has ended. */
  close(): Promise<void>;
}
