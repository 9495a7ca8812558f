import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { encodeMessage, splitLines } from "../../../src/server/framing";
import { cases, chunked } from "../../support/fuzz";

const awkward = fc.constantFrom(
  "\u2028",
  "\u2029",
  "\r",
  "\n",
  "😀",
  "語",
  "\ud83d",
  "\ude00",
  "\\",
  "ud83d",
  '"',
);
const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 3 })) });
const cuts = fc.array(fc.nat());

function split(bytes, at, limit) {
  const events = [];
  const push = splitLines(limit, { line: (line) => events.push(line), overflow: () => events.push(null) });
  chunked(bytes, at).forEach(push);
  return events;
}

test("messages come out as they went in, wherever the chunks end and however the lines do", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text)), fc.constantFrom("\n", "\r\n"), cuts, (entries, end, at) => {
      const wire = entries.map(([key, value]) => encodeMessage({ [key]: value }) + end).join("");

      const received = split(Buffer.from(wire), at, Infinity).map((line) => JSON.parse(line));

      expect(received).toEqual(
        entries.map(([key, value]) => ({ [key.toWellFormed()]: value.toWellFormed() })),
      );
    }),
    cases(300),
  );
});

test("a line past the limit is reported once, and its neighbours are unharmed", () => {
  const line = fc.string({ unit: fc.constantFrom("a", "é", "😀"), minLength: 1 });
  fc.assert(
    fc.property(fc.array(line), cuts, fc.nat(20), (lines, at, limit) => {
      const bytes = Buffer.from(lines.map((each) => `${each}\n`).join(""));

      expect(split(bytes, at, limit)).toEqual(
        lines.map((each) => (Buffer.byteLength(each) > limit ? null : each)),
      );
    }),
  );
});

test("a long line is copied once, however many chunks bring it", () => {
  const concat = vi.spyOn(Buffer, "concat");
  const bytes = Buffer.from(`${"x".repeat(99_999)}\n`);

  const [line] = split(bytes, [...bytes.keys()], Infinity);

  expect(line).toHaveLength(99_999);
  expect(concat).toHaveBeenCalledOnce();
  concat.mockRestore();
});
