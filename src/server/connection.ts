import {
  AbstractMessageReader,
  AbstractMessageWriter,
  createMessageConnection,
  Emitter,
  ErrorCodes,
  Message,
  ResponseError,
  type DataCallback,
  type MessageConnection,
} from "vscode-jsonrpc/node";
import type { Log } from "../files/log";
import { notifications, type Notification } from "../protocol/notifications";
import { results, type Method, type RequestParams, type Result } from "../protocol/requests";
import { serverRequests, type ServerRequest, type ServerRequestAnswer } from "../protocol/serverRequests";
import { NoAnswer, RequestRefused } from "./errors";
import type { Transport } from "./transport";

export type AnswerRequest = (request: ServerRequest) => Promise<ServerRequestAnswer>;

const CLOSED = "$/closed";

class Reader extends AbstractMessageReader {
  constructor(private readonly transport: Transport) {
    super();
  }

  listen(deliver: DataCallback) {
    this.transport.listen({
      message: (text) => {
        try {
          deliver(JSON.parse(text) as Message);
        } catch {
          // Not JSON.
        }
      },
      closed: (reason) => deliver({ jsonrpc: "2.0", method: CLOSED, params: { reason } } as Message),
    });
    return { dispose: () => undefined };
  }
}

class Writer extends AbstractMessageWriter {
  constructor(private readonly transport: Transport) {
    super();
  }

  write(message: Message): Promise<void> {
    this.transport.send(JSON.stringify(message));
    return Promise.resolve();
  }

  end(): void {
    void this.transport.close();
  }
}

/** One JSON-RPC session with an app-server. Everything that comes in has passed its schema. */
export class Connection {
  private readonly notified = new Emitter<Notification>();
  readonly onNotification = this.notified.event;
  private readonly closed = new Emitter<string>();
  /** Fires after the last notification. */
  readonly onClose = this.closed.event;
  private readonly rpc: MessageConnection;
  private closeReason: string | undefined;

  constructor(
    private readonly transport: Transport,
    answer: AnswerRequest,
    log: Log,
  ) {
    let id: string | number = 0;
    this.rpc = createMessageConnection(new Reader(transport), new Writer(transport), undefined, {
      messageStrategy: {
        handleMessage(message, next) {
          if (Message.isRequest(message)) id = message.id ?? 0;
          return next(message);
        },
      },
    });
    this.rpc.onRequest((method, params) => {
      if (!Object.hasOwn(serverRequests, method)) return new ResponseError(ErrorCodes.MethodNotFound, method);
      const parsed = serverRequests[method as keyof typeof serverRequests].parse(params);
      return answer({ id, method, params: parsed } as ServerRequest);
    });
    this.rpc.onNotification(CLOSED, ({ reason }: { reason: string }) => {
      this.closeReason = reason;
      this.rpc.dispose();
      this.closed.fire(reason);
    });
    this.rpc.onNotification((method, params) => {
      if (!Object.hasOwn(notifications, method)) return;
      const parsed = notifications[method as keyof typeof notifications].safeParse(params);
      if (parsed.success) this.notified.fire({ method, params: parsed.data } as Notification);
      else log.warn(`Dropped ${method}: ${parsed.error.message}`);
    });
    this.rpc.listen();
  }

  async request<M extends Method>(method: M, params: RequestParams[M]): Promise<Result<M>> {
    try {
      const result = await (params ? this.rpc.sendRequest(method, params) : this.rpc.sendRequest(method));
      return results[method].parse(result) as Result<M>;
    } catch (error) {
      if (this.closeReason !== undefined) throw new NoAnswer(this.closeReason);
      if (error instanceof ResponseError) throw new RequestRefused(error.code, error.message);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.transport.close();
  }
}
