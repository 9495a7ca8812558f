import { type Budget, Shortener } from "./shortener";

const MIB = 1024 * 1024;

/**
 * Limits for a message from Codex. Even in a shortened message, a string has room for the longest text that a user
 * can send.
 */
export const INCOMING: Budget = { messageBytes: 32 * MIB, shortBytes: 256, tailBytes: 4 * MIB };
/** The largest message that Codex's WebSocket server takes, and so the largest that we send on any transport. */
export const MAX_OUTGOING_BYTES = 64 * MIB;

export const inMebibytes = (bytes: number) => `${Math.ceil(bytes / MIB)} MiB`;

const NEWLINE = 0x0a;

/** Receives a message in parts through `write`. `end` completes it, and the next `write` begins another. */
export interface MessageSink {
  write(part: Buffer): void;
  end(): void;
}

/** Reports the text of each message, shortened if it is past the budget. */
export function gatherMessages(onMessage: (text: string) => void, budget = INCOMING): MessageSink {
  let parts: Buffer[] = [];
  let length = 0;
  let shortener: Shortener | undefined;
  return {
    write(part) {
      parts.push(part);
      length += part.length;
      if (length <= budget.messageBytes) return;
      shortener ??= new Shortener(budget);
      for (const each of parts.splice(0)) shortener.write(each);
    },
    end() {
      const text = shortener ? shortener.end() : Buffer.concat(parts).toString();
      [parts, length, shortener] = [[], 0, undefined];
      if (text) onMessage(text);
    },
  };
}

/**
 * Returns a sink for chunks of bytes in which each line is a message. It splits before anything is decoded,
 * because a chunk can end inside a character and a decoded line may hold U+2028.
 */
export function splitAtNewlines(lines: MessageSink): (chunk: Buffer) => void {
  return (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      lines.write(chunk.subarray(start, end));
      lines.end();
    }
    if (start < chunk.length) lines.write(chunk.subarray(start));
  };
}

/** Returns a sink for chunks of plain text that reports each whole line. A line past `limit` is not kept. */
export function splitLines(
  limit: number,
  on: { line(text: string): void; overflow(): void },
): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let length = 0;
  return splitAtNewlines({
    write(part) {
      if (length > limit) return;
      length += part.length;
      if (length <= limit) parts.push(part);
      else {
        parts = [];
        on.overflow();
      }
    },
    end() {
      const line = Buffer.concat(parts).toString();
      [parts, length] = [[], 0];
      if (line) on.line(line);
    },
  });
}

/** One line of JSON. Codex never answers a message with half a surrogate pair in it, so those become U+FFFD. */
export const encodeMessage = (message: object): string => JSON.stringify(message, wellFormed);

function wellFormed(_key: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toWellFormed(), inner]));
}
