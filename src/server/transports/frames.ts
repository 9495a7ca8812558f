import type { MessageSink } from "../framing";

const FINAL = 0x80;
const MASKED = 0x80;
/** Continuation, text and binary come first among the opcodes. */
const LAST_DATA_OPCODE = 2;

/** The second byte of a header holds the payload's length, or says how many bytes do. */
function headerBytes(second: number): number {
  const length = second & ~MASKED;
  return 2 + (length === 126 ? 2 : length === 127 ? 8 : 0);
}

function payloadBytes(header: Buffer): number {
  if (header.length === 2) return header.readUInt8(1) & ~MASKED;
  return header.length === 4 ? header.readUInt16BE(2) : Number(header.readBigUInt64BE(2));
}

/**
 * Returns a sink for the bytes from a WebSocket server (RFC 6455, section 5.2). The payload of data frames
 * goes to `messages` as it comes. Every other frame goes to `other` unchanged, be it a ping, a close or invalid.
 */
export function splitFrames(messages: MessageSink, other: (bytes: Buffer) => void): (chunk: Buffer) => void {
  let header: number[] = [];
  let frame: { left: number; isData: boolean; isFinal: boolean } | undefined;

  const readHeader = (byte: number) => {
    header.push(byte);
    const [first = 0, second] = header;
    if (second === undefined || header.length < headerBytes(second)) return;
    const bytes = Buffer.from(header);
    header = [];
    const isData = (first & ~FINAL) <= LAST_DATA_OPCODE && !(second & MASKED);
    frame = { left: payloadBytes(bytes), isData, isFinal: !!(first & FINAL) };
    if (!isData) other(bytes);
  };

  return (chunk) => {
    for (let index = 0; index < chunk.length;) {
      if (frame) {
        const part = chunk.subarray(index, index + frame.left);
        index += part.length;
        frame.left -= part.length;
        if (frame.isData) messages.write(part);
        else other(part);
      } else readHeader(chunk.readUInt8(index++));
      if (frame?.left !== 0) continue;
      if (frame.isData && frame.isFinal) messages.end();
      frame = undefined;
    }
  };
}
