import { once } from "node:events";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { Receiver, Sender, WebSocketServer } from "ws";
import { gatherMessages } from "../../../src/server/framing";
import { splitFrames } from "../../../src/server/transports/frames";
import { openSocket } from "../../../src/server/transports/socket";
import { cases, chunked, mutated } from "../../support/fuzz";

const frame = (bytes, opcode, fin) => Buffer.concat(Sender.frame(bytes, { opcode, fin }));
const ping = frame(Buffer.from("there?"), 9, true);

test("messages and pings are told apart, however they are fragmented and chunked", () => {
  const fragment = fc.tuple(fc.constantFrom(0, 1, 125, 126, 65_535, 65_536), fc.boolean());
  const messages = fc.array(fc.array(fragment, { minLength: 1, maxLength: 3 }), { maxLength: 4 });
  fc.assert(
    fc.property(messages, fc.array(fc.integer({ min: 1, max: 9 })), (sent, sizes) => {
      const frames = sent.flatMap((fragments) =>
        fragments.flatMap(([length, pinged], index) => [
          frame(Buffer.alloc(length, String(index)), index ? 0 : 1, index === fragments.length - 1),
          ...(pinged ? [ping] : []),
        ]),
      );
      const [texts, others] = [[], []];
      const push = splitFrames(
        gatherMessages((text) => texts.push(text)),
        (bytes) => others.push(bytes),
      );

      // Each frame's start comes in small chunks, and its rest together with the start of the next.
      let rest = Buffer.alloc(0);
      for (let bytes of frames) {
        for (const size of sizes) {
          push(Buffer.concat([rest, bytes.subarray(0, size)]));
          [rest, bytes] = [Buffer.alloc(0), bytes.subarray(size)];
        }
        rest = Buffer.concat([rest, bytes]);
      }
      push(rest);

      const expected = sent.map((parts) =>
        parts.map(([length], index) => String(index).repeat(length)).join(""),
      );
      expect(texts).toEqual(expected.filter(Boolean));
      expect(Buffer.concat(others)).toEqual(Buffer.concat(frames.filter((each) => each === ping)));
    }),
  );
});

test("of a damaged stream, all that ws would read is read the same, however it is chunked", () => {
  const piece = fc.tuple(
    fc.constantFrom(0, 3, 126),
    fc.constantFrom(1, 1, 0, 2, 9),
    fc.constantFrom(true, true, false),
  );
  const stream = fc
    .array(piece.map(([length, ...kind]) => frame(Buffer.alloc(length, "ab"), ...kind)))
    .map((frames) => Buffer.concat(frames).toString("latin1"));
  function read(chunks) {
    const [texts, others] = [[], []];
    const sink = gatherMessages((text) => texts.push(text));
    chunks.forEach(splitFrames(sink, (bytes) => others.push(bytes)));
    return { texts, others: Buffer.concat(others).toString("hex") };
  }
  fc.assert(
    fc.property(mutated(stream, [..."\x00\x01\x7e\x7f\x80\x81\x88\xff"]), fc.array(fc.nat()), (text, at) => {
      const bytes = Buffer.from(text, "latin1");
      const expected = [];
      new Receiver()
        .on("message", (message) => message.length && expected.push(String(message)))
        .on("error", () => undefined)
        .write(bytes);

      const whole = read([bytes]);
      expect(whole.texts.slice(0, expected.length)).toEqual(expected);
      expect(read(chunked(bytes, at))).toEqual(whole);
    }),
    cases(500),
  );
});

test("a socket still answers a ping, and ends when the server closes it", async () => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  onTestFinished(() => server.close());
  await once(server, "listening");
  const connected = once(server, "connection");
  const url = `ws://127.0.0.1:${server.address().port}`;
  const transport = await openSocket({ url }, undefined, new AbortController().signal);
  const heard = [];
  transport.listen((text) => heard.push(text));
  const [peer] = await connected;

  peer.ping("there?");
  expect(String(await once(peer, "pong"))).toBe("there?");
  peer.send("last");
  peer.close(1001);

  expect(await once(peer, "close")).toContain(1001);
  await transport.closed;
  expect(heard).toEqual(["last"]);
});
