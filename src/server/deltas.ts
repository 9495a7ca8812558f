import type { Message } from "vscode-jsonrpc/node";

/** Half a frame, so nothing reaches the screen noticeably later. */
const HOLD_MS = 8;

interface Delta extends Message {
  method: string;
  params: Record<string, unknown> & { delta: string };
}

// Checked by hand, because a schema for each of thousands of deltas is the cost to be saved here.
function isDelta(message: Message): message is Delta {
  const { id, params } = message as { id?: unknown; params?: { delta?: unknown } | null };
  return id === undefined && typeof params?.delta === "string";
}

const continues = (held: Delta, { method, params }: Delta) =>
  method === held.method &&
  Object.keys(params).every((key) => key === "delta" || params[key] === held.params[key]);

/**
 * Joins a run of deltas of one text into one message. A fast model sends one for each word, and taking each through
 * every part of a thread would cost more than Codex spends on it. All messages keep their order.
 */
export function joiningDeltas(deliver: (message: Message) => void): (message: Message) => void {
  let held: Delta | undefined;
  let timer: NodeJS.Timeout | undefined;
  const release = () => {
    clearTimeout(timer);
    if (held) deliver(held);
    held = undefined;
  };

  return (message) => {
    if (held && isDelta(message) && continues(held, message)) {
      held.params.delta += message.params.delta;
      return;
    }
    release();
    if (isDelta(message)) [held, timer] = [message, setTimeout(release, HOLD_MS)];
    else deliver(message);
  };
}
