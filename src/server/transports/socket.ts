import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { Emitter } from "vscode-jsonrpc/node";
import WebSocket from "ws";
import { errorCode, errorMessage } from "../../base/errors";
import { CannotStart } from "../errors";
import { gatherMessages, type MessageSink } from "../framing";
import { splitFrames } from "./frames";
import type { Transport } from "./transport";

export type SocketAddress = { url: string } | { socketPath: string };

const HANDSHAKE_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_MS = 15_000;
/** Codex disconnects on a frame of more than 16 MiB, but accepts a longer message in fragments. */
const FRAGMENT_BYTES = 8 * 1024 * 1024;

/** Opens a transport with one JSON message in each WebSocket message. Closing it leaves the server running. */
export async function openSocket(
  address: SocketAddress,
  token: string | undefined,
  signal: AbortSignal,
): Promise<Transport> {
  const options = {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    perMessageDeflate: false,
  };
  // A socket path cannot go into the URL, because the ws library does not decode it.
  const socket =
    "url" in address
      ? new WebSocket(address.url, options)
      : new WebSocket("ws+unix:/socket", { ...options, createConnection: () => connect(address.socketPath) });

  const received = new Emitter<string>();
  socket.on("error", () => socket.terminate());
  socket.once("upgrade", ({ socket: wire }) => {
    // TCP keep-alive detects a peer that vanished silently, so we need no heartbeat of our own.
    wire.setKeepAlive(true, KEEP_ALIVE_MS);
    const messages = gatherMessages((text) => void received.fire(text));
    socket.once("open", () => divertMessages(wire, messages));
  });
  const closed = new Promise<string>((resolve) =>
    socket.once("close", () => resolve("The link to Codex dropped.")),
  );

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
    listen: (onMessage) => void received.event(onMessage),
    closed,
    close: () => socket.terminate(),
  };
}

/**
 * Streams data frames from the TCP socket to `messages`, and passes only the other frames to the ws library.
 * Codex sends a message of any size as one frame, which ws could only buffer whole or disconnect on.
 */
function divertMessages(wire: Socket, messages: MessageSink): void {
  const readers = wire.listeners("data");
  const toReaders = (bytes: Buffer) => {
    for (const reader of readers) reader.call(wire, bytes);
  };
  wire.removeAllListeners("data").on("data", splitFrames(messages, toReaders));
}
