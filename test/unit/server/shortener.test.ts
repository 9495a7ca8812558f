import fc from "fast-check";
import { expect, test } from "vitest";
import { CUT_ENDING, isCut } from "../../../src/protocol/cut";
import { gatherMessages, INCOMING } from "../../../src/server/framing";
import { cases, chunked, mutated } from "../../support/fuzz";

const small = { messageBytes: 600, shortBytes: 12, tailBytes: 200 };

function read(text, budget = small, at = []) {
  let result = "";
  const sink = gatherMessages((message) => (result = message), budget);
  chunked(Buffer.from(text), at).forEach(sink.write);
  sink.end();
  return result;
}

const unit = fc.constantFrom("a", "é", "語", "😀", "\\", '"', "\n", "\u0001", "[", "}", "u");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.string({ unit, maxLength: 150, size: "max" }),
    fc.integer(),
    fc.array(tie("value")),
    fc.dictionary(fc.constantFrom("a", "b", '"', "\\", "{"), tie("value"), { noNullPrototype: true }),
  ),
}));

/** `kept` with what is marked as cut put back, as long as it was a true start of the original. */
function mended(kept, original) {
  if (kept === CUT_ENDING || (Array.isArray(kept) && kept[0] === CUT_ENDING && kept.length === 1)) {
    return original;
  }
  if (typeof kept === "string") {
    const start = kept.slice(0, -CUT_ENDING.length);
    return isCut(kept) && original.startsWith(start) && original !== start ? original : kept;
  }
  if (typeof kept !== "object") return kept;
  if (Array.isArray(kept)) return kept.map((each, index) => mended(each, original[index]));
  return Object.fromEntries(Object.entries(kept).map(([key, each]) => [key, mended(each, original[key])]));
}

test("however it is chunked, a message stays JSON, is bounded, and marks all that it lost", () => {
  let shortened = 0;
  fc.assert(
    fc.property(value, fc.array(fc.nat(), { size: "medium" }), (result, at) => {
      const text = JSON.stringify({ id: 7, result });
      const kept = read(text);
      if (kept !== text) shortened++;

      expect(read(text, small, at)).toBe(kept);
      expect(read(text, small, [...Buffer.from(text).keys()])).toBe(kept);
      expect(mended(JSON.parse(kept), { id: 7, result })).toEqual({ id: 7, result });
      const unmarked = kept.replaceAll(JSON.stringify(CUT_ENDING).slice(1, -1), "");
      expect(Buffer.byteLength(unmarked)).toBeLessThanOrEqual(2 * small.messageBytes);
      if (Buffer.byteLength(text) <= small.messageBytes) expect(kept).toBe(text);
    }),
    cases(500),
  );
  expect(shortened).toBeGreaterThan(50);
});

test("a damaged message is bounded too, however it is chunked, and the next one is whole", () => {
  const long = value.map((each) => JSON.stringify(Array(6).fill(each)));
  const damaged = mutated(long, [
    '"',
    "\\",
    "[",
    "]",
    "{",
    "}",
    "[".repeat(700),
    "]".repeat(70),
    "1".repeat(700),
  ]);
  fc.assert(
    fc.property(damaged, fc.array(fc.nat()), (text, at) => {
      const received = [];
      const sink = gatherMessages((message) => received.push(message), small);
      for (const message of [text, '{"id":8}']) {
        chunked(Buffer.from(message), at).forEach(sink.write);
        sink.end();
      }

      expect(received).toEqual([read(text), '{"id":8}'].filter(Boolean));
      const unmarked = received[0].replaceAll(JSON.stringify(CUT_ENDING).slice(1, -1), "");
      expect(unmarked.length).toBeLessThanOrEqual(2 * small.messageBytes);
    }),
  );
});

test("the longest strings are cut first, wherever they stand", () => {
  const texts = [...Array(8).fill("x".repeat(190)), "y".repeat(50)];

  const kept = JSON.parse(read(JSON.stringify(texts)));

  expect(kept.map(isCut)).toEqual([...Array(8).fill(true), false]);
});

test("a list that is too long is left out, and what follows it is kept", () => {
  const message = { result: [{ id: "a", list: Array(500).fill({ n: "]" }) }, { id: "b" }], id: 7 };

  expect(JSON.parse(read(JSON.stringify(message)))).toEqual({
    result: [{ id: "a", list: [CUT_ENDING] }, { id: "b" }],
    id: 7,
  });
});

test("a message longer than any string can be is read", () => {
  let received;
  const sink = gatherMessages((text) => (received = JSON.parse(text)));
  const chunk = Buffer.alloc(1024 * 1024, "\\n");

  sink.write(Buffer.from('{"result":"'));
  for (let count = 0; count < 600; count++) sink.write(chunk);
  sink.write(Buffer.from('","id":7}'));
  sink.end();

  expect(received.id).toBe(7);
  expect(isCut(received.result)).toBe(true);
  expect(received.result.length).toBeLessThan(INCOMING.tailBytes);
});
