import type { CodexProcess } from "../codex/process";
import { gatherMessages, splitAtNewlines } from "../framing";
import type { Transport } from "./transport";

/** A transport with one JSON message on each line, over the pipes of a Codex process that we started. */
export function stdioTransport(codex: CodexProcess): Transport {
  return {
    send: (message) => void codex.stdin.write(`${message}\n`),
    listen: (onMessage) => void codex.stdout.on("data", splitAtNewlines(gatherMessages(onMessage))),
    closed: codex.ended,
    close: () => codex.end(),
  };
}
