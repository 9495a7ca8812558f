import fc from "fast-check";
import { expect } from "vitest";

/** `FUZZ=60` runs each property for a minute, with a fresh seed unless `SEED` gives one. */
export const FUZZ_SECONDS = Number(process.env.FUZZ ?? 0);

/** The options of a property that tries this many cases in the suite, and as many as it has time for under `FUZZ`. */
export const cases = (usual) => ({ numRuns: FUZZ_SECONDS ? Infinity : usual });

/** Texts from `valid` with a few stretches cut out, doubled or replaced by one of `pieces`. */
export function mutated(valid, pieces) {
  const edit = fc.tuple(fc.nat(), fc.nat(4), fc.option(fc.constantFrom("", ...pieces)));
  return fc.tuple(valid, fc.array(edit, { minLength: 1, maxLength: 4 })).map(([text, edits]) =>
    edits.reduce((each, [place, length, piece]) => {
      const at = place % (each.length + 1);
      return each.slice(0, at) + (piece ?? each.slice(at, at + length).repeat(2)) + each.slice(at + length);
    }, text),
  );
}

/** Cuts bytes into chunks, at each of these numbers modulo their length. */
export function chunked(bytes, cuts) {
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)), bytes.length].sort((a, b) => a - b);
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

const LONG_CHARS = 100_000;
/** A parser that goes through such a text once needs a tenth of this, and one that starts over at each character ten times it. */
const SLOW_MS = 1000;

/**
 * Checks that `parse` takes any text of these pieces without throwing, with a part of it repeated over and over.
 * That is what makes a regular expression backtrack. Only under `FUZZ` is the text long, and the parser timed.
 */
export function expectToCope(parse, pieces) {
  const part = (minLength) =>
    fc.string({ unit: fc.constantFrom(...pieces.filter(Boolean)), minLength, maxLength: 3 });
  const property = fc.property(part(0), part(1), part(0), (start, middle, end) => {
    const text = start + middle.repeat((FUZZ_SECONDS ? LONG_CHARS : 300) / middle.length) + end;
    const before = process.cpuUsage();
    parse(text);
    if (FUZZ_SECONDS) expect(process.cpuUsage(before).user / 1000).toBeLessThan(SLOW_MS);
  });
  fc.assert(property, { endOnFailure: !!FUZZ_SECONDS });
}
