import { createHash, randomBytes } from "node:crypto";
import type { CodexProcess } from "../codex/process";
import { openSocket } from "./socket";
import type { Transport } from "./transport";

/** Starts Codex on a free loopback port and connects to it. Its command line has only the token's hash. */
export async function websocketTransport(
  start: (args: string[]) => CodexProcess,
  signal: AbortSignal,
): Promise<Transport> {
  const token = randomBytes(32).toString("hex");
  const hash = createHash("sha256").update(token).digest("hex");
  const codex = start([
    ...["--listen", "ws://127.0.0.1:0"],
    ...["--ws-auth", "capability-token", "--ws-token-sha256", hash],
  ]);
  codex.stdout.resume();

  const url = await new Promise<string>((resolve, reject) => {
    codex.onStderr((line) => {
      const address = /ws:\/\/127\.0\.0\.1:[1-9]\d*/.exec(line);
      if (address) resolve(address[0]);
    });
    void codex.ended.then((reason) => reject(new Error(reason)));
  });
  const socket = await openSocket({ url }, token, signal);

  // When either the socket or the process ends, end the other too.
  void socket.closed.then((reason) => codex.end(reason));
  void codex.ended.then(() => socket.close());
  return { ...socket, closed: socket.closed.then(() => codex.ended), close: () => codex.end() };
}
