const MIB = 1024 * 1024;

/** The largest message that we read. A longer one ends the link. */
export const MAX_INCOMING_BYTES = 128 * MIB;
/** The largest message that Codex's WebSocket server takes, and so the largest that we send on any transport. */
export const MAX_OUTGOING_BYTES = 64 * MIB;

export const inMebibytes = (bytes: number) => `${Math.ceil(bytes / MIB)} MiB`;

const NEWLINE = 0x0a;

/**
 * Returns a sink for chunks of bytes that reports each whole line. It splits before it decodes, because a
 * chunk can end inside a character and a decoded line may hold U+2028. A line past `limit` is not kept.
 */
export function splitLines(
  limit: number,
  on: { line(text: string): void; overflow(): void },
): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let length = 0;

  const add = (part: Buffer) => {
    if (length > limit) return;
    length += part.length;
    if (length <= limit) parts.push(part);
    else {
      parts = [];
      on.overflow();
    }
  };

  return (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      add(chunk.subarray(start, end));
      const line = length <= limit && Buffer.concat(parts).toString();
      parts = [];
      length = 0;
      if (line) on.line(line);
    }
    if (start < chunk.length) add(chunk.subarray(start));
  };
}

/**
 * One line of JSON that Codex can parse. It drops a message with a lone surrogate unanswered, so those
 * become U+FFFD. They are the only surrogates that `JSON.stringify` writes as escapes.
 */
export function encodeMessage(message: object): string {
  return JSON.stringify(message).replace(/\\(?:\\|ud[89a-f][\da-f]{2})/g, (escape) =>
    escape === "\\\\" ? escape : "\ufffd",
  );
}
