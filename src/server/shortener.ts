import { StringDecoder } from "node:string_decoder";
import { CUT_ENDING } from "../protocol/cut";

export interface Budget {
  /** A message up to this size is left as it is. Of a larger one, about twice as much is kept at most. */
  messageBytes: number;
  /** A string up to this size is never cut, so that keys and ids stay whole. */
  shortBytes: number;
  /** The most that a string keeps beyond its first `shortBytes`. */
  tailBytes: number;
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d,
];
const LONGEST_ESCAPE = "\\u0000".length;
/** A list or object nested deeper than this can be left out only together with an outer one. */
const MAX_DEPTH = 64;
const STAND_IN = JSON.stringify(CUT_ENDING);

/** The part of a long string after its first `shortBytes`. */
interface Tail {
  /** Its position in `Shortener.outline`. */
  at: number;
  bytes: Buffer;
  cut: boolean;
}

/**
 * Reads one JSON message of any size in bounded memory, and returns valid JSON of the same shape. The longest
 * strings are cut first, so that one huge item does not shorten the others. If that is not enough, the list
 * or object that takes up most of the room is left out.
 */
export class Shortener {
  /** The message without the tails of its strings. */
  private readonly outline: Buffer;
  private length = 0;
  private tails: Tail[] = [];
  private tailTotal = 0;
  private tailLimit: number;
  /** Where in the outline each open list or object starts. */
  private readonly starts: number[] = [];
  private depth = 0;
  /** The depth of the list or object that is being left out. */
  private skipFrom = Infinity;
  private string: { parts: Buffer[]; length: number } | undefined;
  private escaped = false;

  constructor(private readonly budget: Budget) {
    this.outline = Buffer.allocUnsafe(budget.messageBytes + budget.shortBytes + STAND_IN.length + 2);
    this.tailLimit = budget.tailBytes;
  }

  write(chunk: Buffer): void {
    for (let index = 0; index < chunk.length;) {
      if (this.string) index = this.readString(this.string, chunk, index);
      else this.readByte(chunk[index++] ?? 0);
    }
  }

  end(): string {
    const texts: string[] = [];
    let from = 0;
    for (const { at, bytes, cut } of this.tails) {
      const joined = Buffer.concat([this.outline.subarray(from, at), bytes]);
      texts.push(cut ? wholeCharacters(joined) + STAND_IN.slice(1, -1) : joined.toString());
      from = at;
    }
    return texts.join("") + this.outline.toString("utf8", from, this.length);
  }

  private get skipping(): boolean {
    return this.depth >= this.skipFrom;
  }

  private readByte(byte: number): void {
    if (byte === QUOTE) {
      this.string = { parts: [], length: 0 };
      return;
    }
    if (!this.skipping) this.outline[this.length++] = byte;
    if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (this.depth < MAX_DEPTH) this.starts[this.depth] = this.length - 1;
      this.depth++;
    } else if ((byte === CLOSE_LIST || byte === CLOSE_OBJECT) && this.depth > 0) {
      if (--this.depth < this.skipFrom) this.skipFrom = Infinity;
    }
    this.fitOutline();
  }

  /** Returns the index in `chunk` at which to continue reading. */
  private readString(string: { parts: Buffer[]; length: number }, chunk: Buffer, start: number): number {
    let end = this.escaped ? start + 1 : start;
    while (end < chunk.length && chunk[end] !== QUOTE) end += chunk[end] === BACKSLASH ? 2 : 1;
    this.escaped = end > chunk.length;

    const part = chunk.subarray(start, end);
    const most = this.budget.shortBytes + this.tailLimit;
    if (string.length < most) string.parts.push(part);
    string.length += part.length;
    if (end < chunk.length) {
      this.string = undefined;
      if (!this.skipping) {
        this.keepString(Buffer.concat(string.parts, Math.min(string.length, most)), string.length > most);
      }
    }
    return end + 1;
  }

  private keepString(bytes: Buffer, cut: boolean): void {
    const { shortBytes, messageBytes } = this.budget;
    this.outline[this.length++] = QUOTE;
    this.length += bytes.copy(this.outline, this.length, 0, shortBytes);
    if (cut || bytes.length > shortBytes) {
      this.tails.push({ at: this.length, bytes: bytes.subarray(shortBytes), cut });
      this.tailTotal += bytes.length - shortBytes;
    }
    this.outline[this.length++] = QUOTE;
    while (this.tailTotal > messageBytes) this.halveTails();
    this.fitOutline();
  }

  private halveTails(): void {
    const limit = (this.tailLimit >>= 1);
    // A copy, because a slice would keep all of the old bytes alive.
    const shorten = ({ at, bytes }: Tail) => ({
      at,
      bytes: Buffer.from(bytes.subarray(0, limit)),
      cut: true,
    });
    this.setTails(this.tails.map((tail) => (tail.bytes.length > limit ? shorten(tail) : tail)));
  }

  private fitOutline(): void {
    const { messageBytes } = this.budget;
    if (this.length <= messageBytes) return;
    const open = this.starts.slice(0, this.depth);
    // If no open list or object is large enough, the input is not Codex's JSON, and -1 skips the rest of it.
    const index = open.findLastIndex((start) => this.length - start > messageBytes / 2);
    const start = open[index] ?? 0;
    const standIn = this.outline[start] === OPEN_LIST ? `[${STAND_IN}]` : STAND_IN;
    this.length = start + this.outline.write(standIn, start);
    this.skipFrom = index + 1;
    this.setTails(this.tails.filter(({ at }) => at < start));
  }

  private setTails(tails: Tail[]): void {
    this.tails = tails;
    this.tailTotal = tails.reduce((total, { bytes }) => total + bytes.length, 0);
  }
}

/** Decodes JSON that was cut inside a string, and drops any incomplete escape or character at its end. */
function wholeCharacters(bytes: Buffer): string {
  let end = bytes.lastIndexOf(BACKSLASH);
  if (bytes.length - end >= LONGEST_ESCAPE) return new StringDecoder().write(bytes);
  // Only the first of a run of backslashes is sure to start an escape.
  while (bytes[end - 1] === BACKSLASH) end--;
  return bytes.toString("utf8", 0, end);
}
