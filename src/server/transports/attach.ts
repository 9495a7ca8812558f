import { isIPv4 } from "node:net";
import path from "node:path";
import { CannotStart } from "../errors";
import type { SocketAddress } from "./socket";

/** Reads `codexThreads.serverUrl`. The errors leave the value out, since it may hold a password. */
export function attachAddress(serverUrl: string): SocketAddress {
  const value = serverUrl.trim();
  const socketPath = value.replace(/^unix:\/\//, "");
  if (path.isAbsolute(socketPath)) return { socketPath };

  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.protocol !== "ws:" && url?.protocol !== "wss:") {
    throw CannotStart.because(
      "Set codexThreads.serverUrl to the server's address: ws://127.0.0.1:PORT, wss://HOST or unix:///PATH.",
    );
  }
  if (url.username || url.password) {
    throw CannotStart.because(
      "codexThreads.serverUrl holds a user name or password. Remove it, and store the server's token instead.",
    );
  }
  if (url.protocol === "ws:" && !isLoopback(url.hostname)) {
    throw CannotStart.because(
      "codexThreads.serverUrl would send your code to another machine unencrypted. Use wss:// or an SSH tunnel.",
    );
  }
  url.hash = "";
  return { url: url.href };
}

function isLoopback(hostname: string): boolean {
  return (
    hostname === "localhost" || hostname === "[::1]" || (isIPv4(hostname) && hostname.startsWith("127."))
  );
}
