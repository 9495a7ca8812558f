import type { CodexProcess } from "../codex/process";
import { MAX_INCOMING_BYTES, splitLines } from "../framing";
import { FRAME_TOO_LARGE, type Transport } from "./transport";

/** One message a line, over the pipes of our own child. */
export function stdioTransport(codex: CodexProcess): Transport {
  return {
    send: (message) => void codex.stdin.write(`${message}\n`),
    listen(onMessage) {
      const overflow = () => codex.end(FRAME_TOO_LARGE);
      codex.stdout.on("data", splitLines(MAX_INCOMING_BYTES, { line: onMessage, overflow }));
    },
    closed: codex.ended,
    close: () => codex.end(),
  };
}
