import {
  AbstractMessageReader,
  AbstractMessageWriter,
  type DataCallback,
  type Disposable,
  Message,
} from "vscode-jsonrpc/node";
import type { Log } from "../base/log";
import type { RequestId } from "../protocol/requests";
import { joiningDeltas } from "./deltas";
import { encodeMessage } from "./framing";
import type { Transport } from "./transports/transport";

/** Queued behind the last message, so that we dispose of vscode-jsonrpc only after its queue is empty. */
export class EndOfMessages implements Message {
  readonly jsonrpc = "2.0";

  constructor(readonly reason: string) {}
}

/** Codex frames its messages in its own way, which vscode-jsonrpc's stock reader and writer do not know. */
export class TransportReader extends AbstractMessageReader {
  constructor(
    private readonly transport: Transport,
    private readonly log: Log,
  ) {
    super();
  }

  listen(callback: DataCallback): Disposable {
    const deliver = joiningDeltas(callback);
    this.transport.listen((text) => {
      try {
        deliver(JSON.parse(text) as Message);
      } catch {
        this.log.warn(`Ignored ${text.length} characters from Codex that are not a message.`);
      }
    });
    void this.transport.closed.then((reason) => deliver(new EndOfMessages(reason)));
    return { dispose: () => undefined };
  }
}

export class TransportWriter extends AbstractMessageWriter {
  /** vscode-jsonrpc does not tell a caller its request's id, but it writes the request before it returns. */
  lastRequestId: RequestId = 0;

  constructor(private readonly transport: Transport) {
    super();
  }

  write(message: Message): Promise<void> {
    if (Message.isRequest(message)) this.lastRequestId = message.id ?? 0;
    this.transport.send(encodeMessage(message));
    return Promise.resolve();
  }

  end(): void {
    this.transport.close();
  }
}
