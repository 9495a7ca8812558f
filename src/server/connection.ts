import { setTimeout as sleep } from "node:timers/promises";
import {
  createMessageConnection,
  Emitter,
  ErrorCodes,
  Message,
  type MessageConnection,
  NullLogger,
  ResponseError,
} from "vscode-jsonrpc/node";
import * as z from "zod";
import type { Log } from "../base/log";
import { isCut } from "../protocol/cut";
import { type Notification, type NotificationParams, notifications } from "../protocol/notifications";
import { type Method, type RequestId, type RequestParams, type Result, results } from "../protocol/requests";
import { type ServerRequest, type ServerRequestAnswer, serverRequests } from "../protocol/serverRequests";
import { NoAnswer, RequestRefused } from "./errors";
import { inMebibytes, MAX_OUTGOING_BYTES } from "./framing";
import { inFittingPage } from "./pages";
import { EndOfMessages, TransportReader, TransportWriter } from "./rpc";
import type { Transport } from "./transports/transport";

export type AnswerRequest = (request: ServerRequest) => Promise<ServerRequestAnswer>;

type SampleText = NotificationParams<"thread/sample/textDelta">;
type OnSent = (id: RequestId) => void;

const TIMEOUT_SECONDS = 60;
const timeoutSeconds: Partial<Record<Method, number>> = {
  // These wait for MCP servers, which may have to be downloaded first.
  "thread/start": 300,
  "thread/resume": 300,
  "thread/fork": 300,
  "mcpServerStatus/list": 300,
  // Short, because the user is waiting and should soon be offered a restart.
  "turn/interrupt": 15,
  // It lasts as long as the model thinks and writes. Codex gives up on a silent model, and the user can cancel.
  "thread/sample": Infinity,
  // It has a time limit of its own.
  "command/exec": Infinity,
};

const OVERLOADED = -32001;
/** Codex refuses a request that is loading the config at the moment when the account changes. It has no code for that. */
const ACCOUNT_CHANGED = "application network permission was revoked";
const RETRY_WAITS_MS = [100, 200, 400, 800, 1600, 3200];
/** Room for the JSON-RPC fields around the params. */
const ENVELOPE_BYTES = 256;

const isTransient = (error: unknown): boolean =>
  error instanceof RequestRefused && (error.code === OVERLOADED || error.message.includes(ACCOUNT_CHANGED));

const isKeyOf = <Table extends object>(table: Table, key: PropertyKey): key is keyof Table =>
  Object.hasOwn(table, key);

/** One JSON-RPC session with an app-server. Everything that comes in has passed its schema. */
export class Connection {
  private readonly notified = new Emitter<Notification>();
  readonly onNotification = this.notified.event;
  private readonly sampled = new Emitter<SampleText>();
  readonly onSampleText = this.sampled.event;
  private readonly closed = new Emitter<string>();
  /** Fires after the last notification. */
  readonly onClose = this.closed.event;
  /** Resolves with the reason, just after `onClose`. */
  readonly ended = new Promise<string>((resolve) => this.onClose(resolve));
  private readonly rpc: MessageConnection;
  private readonly writer: TransportWriter;
  private closeReason: string | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly answer: AnswerRequest,
    private readonly log: Log,
  ) {
    // Handlers are not told a request's id, but they are called while it is being dispatched.
    let requestId: ServerRequest["id"] = 0;
    this.writer = new TransportWriter(transport);
    this.rpc = createMessageConnection(new TransportReader(transport, log), this.writer, NullLogger, {
      messageStrategy: {
        handleMessage: (message, dispatch) => {
          if (message instanceof EndOfMessages) this.end(message.reason);
          else if (Message.isRequest(message)) requestId = message.id ?? 0;
          return dispatch(message);
        },
      },
    });
    this.rpc.onRequest((method, params) => this.serve(requestId, method, params));
    this.rpc.onNotification((method, params) => this.notify(method, params));
    this.rpc.listen();
  }

  /**
   * Rejects with `RequestRefused` or `NoAnswer`. A page can be shorter than its `limit` and not be the last.
   * `onSent` is told the id of each attempt.
   */
  async request<M extends Method>(method: M, params: RequestParams[M], onSent?: OnSent): Promise<Result<M>> {
    const bytes = Buffer.byteLength(JSON.stringify(params ?? {})) + ENVELOPE_BYTES;
    if (bytes > MAX_OUTGOING_BYTES) {
      throw new RequestRefused(
        ErrorCodes.InvalidRequest,
        `At ${inMebibytes(bytes)} this is more than the ${inMebibytes(MAX_OUTGOING_BYTES)} that Codex takes ` +
          "at once. Remove an attachment and try again.",
      );
    }
    const answer = await inFittingPage(params, (asked) => this.sendUntilTaken(method, asked, onSent));
    const parsed = results[method].safeParse(answer, { reportInput: true });
    if (parsed.success) return parsed.data as Result<M>;
    if (parsed.error.issues.some(({ input }) => isCut(input))) {
      throw new NoAnswer(`Codex's answer to ${method} was too large to read.`);
    }
    this.log.error(`The answer to ${method} has an unexpected shape:\n${z.prettifyError(parsed.error)}`);
    throw new NoAnswer(`Codex's answer to ${method} was not understood. Try updating Codex Threads.`);
  }

  async initialize(params: RequestParams["initialize"]): Promise<Result<"initialize">> {
    const result = await this.request("initialize", params);
    await this.rpc.sendNotification("initialized");
    return result;
  }

  /** Resolves once the link, and any process that we started for it, has ended. */
  async close(): Promise<void> {
    this.transport.close();
    await this.ended;
  }

  private async sendUntilTaken(
    method: Method,
    params: object | undefined,
    onSent?: OnSent,
  ): Promise<unknown> {
    for (const waitMs of RETRY_WAITS_MS) {
      try {
        return await this.send(method, params, onSent);
      } catch (error) {
        if (!isTransient(error)) throw error;
        await sleep(waitMs * (0.5 + Math.random() / 2));
      }
    }
    return this.send(method, params, onSent);
  }

  /** Logs no params, result or error text: they can hold prompts, files and API keys. */
  private async send(method: Method, params: object | undefined, onSent?: OnSent): Promise<unknown> {
    const seconds = timeoutSeconds[method] ?? TIMEOUT_SECONDS;
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise((_, reject) => {
      const late = () => reject(new NoAnswer(`Codex did not answer ${method} within ${seconds} seconds.`));
      if (seconds < Infinity) timer = setTimeout(late, seconds * 1000);
    });
    try {
      this.log.debug(`Request ${method}`);
      const answer = this.rpc.sendRequest(method, ...(params ? [params] : []));
      onSent?.(this.writer.lastRequestId);
      return await Promise.race([answer, timeout]);
    } catch (error) {
      if (this.closeReason !== undefined) throw new NoAnswer(this.closeReason);
      if (error instanceof ResponseError) {
        this.log.debug(`Codex refused ${method} with code ${error.code}.`);
        throw new RequestRefused(error.code, error.message);
      }
      throw error instanceof NoAnswer ? error : new NoAnswer(`Codex's answer to ${method} was empty.`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** If this throws, vscode-jsonrpc sends an error response, so no request goes unanswered. */
  private serve(id: ServerRequest["id"], method: string, params: unknown): Promise<ServerRequestAnswer> {
    if (!isKeyOf(serverRequests, method)) {
      this.log.warn(`Turned down ${method}, which Codex Threads does not offer.`);
      throw new ResponseError(ErrorCodes.MethodNotFound, `${method} is not supported.`);
    }
    const parsed = serverRequests[method].safeParse(params);
    if (parsed.success) return this.answer({ id, method, params: parsed.data } as ServerRequest);
    this.log.error(`Turned down ${method}:\n${z.prettifyError(parsed.error)}`);
    throw new ResponseError(ErrorCodes.InvalidParams, `${method} was not understood.`);
  }

  private notify(method: string, params: unknown): void {
    if (!isKeyOf(notifications, method)) return;
    const parsed = notifications[method].safeParse(params);
    if (!parsed.success) this.log.warn(`Dropped ${method}:\n${z.prettifyError(parsed.error)}`);
    else if (method === "thread/sample/textDelta") this.sampled.fire(parsed.data as SampleText);
    else this.notified.fire({ method, params: parsed.data } as Notification);
  }

  private end(reason: string): void {
    this.closeReason = reason;
    this.rpc.dispose();
    this.closed.fire(reason);
  }
}
