import { once } from "node:events";
import { connect } from "node:net";
import WebSocket from "ws";
import { errorCode, errorMessage } from "../../base/errors";
import { CannotStart } from "../errors";
import { MAX_INCOMING_BYTES } from "../framing";
import { FRAME_TOO_LARGE, type Transport } from "./transport";

export type SocketAddress = { url: string } | { socketPath: string };

const HANDSHAKE_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_MS = 15_000;
/** Codex drops the link at a frame of more than 16 MiB, but takes a longer message in fragments. */
const FRAGMENT_BYTES = 8 * 1024 * 1024;

/** One message a WebSocket message. Closing it leaves the server as it is. */
export async function openSocket(
  address: SocketAddress,
  token: string | undefined,
  signal: AbortSignal,
): Promise<Transport> {
  const options = {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    maxPayload: MAX_INCOMING_BYTES,
    perMessageDeflate: false,
  };
  // A path cannot go into the URL itself: ws does not decode it.
  const socket =
    "url" in address
      ? new WebSocket(address.url, options)
      : new WebSocket("ws+unix:/socket", { ...options, createConnection: () => connect(address.socketPath) });

  let reason = "The link to Codex dropped.";
  socket.on("error", (error) => {
    if (errorCode(error) === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") reason = FRAME_TOO_LARGE;
    socket.terminate();
  });
  // The system notices a peer that vanished without a word, so we need no heartbeat of our own.
  socket.once("upgrade", (response) => response.socket.setKeepAlive(true, KEEP_ALIVE_MS));
  const closed = new Promise<string>((resolve) => socket.once("close", () => resolve(reason)));

  try {
    await once(socket, "open", { signal });
  } catch (error) {
    socket.terminate();
    if (/response: 40[13]$/.test(errorMessage(error))) {
      throw CannotStart.because(
        `The Codex server ${token ? "refused the token" : "wants a token"}. Set the one that it was started with.`,
      );
    }
    throw new Error(`The Codex server cannot be reached (${errorCode(error) ?? errorMessage(error)}).`, {
      cause: error,
    });
  }

  return {
    send(message) {
      const bytes = Buffer.from(message);
      for (let start = 0; start < bytes.length; start += FRAGMENT_BYTES) {
        const end = start + FRAGMENT_BYTES;
        socket.send(bytes.subarray(start, end), { binary: false, fin: end >= bytes.length });
      }
    },
    listen: (onMessage) => void socket.on("message", (data: Buffer) => onMessage(data.toString())),
    closed,
    close: () => socket.terminate(),
  };
}
