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
/** Far more than a parser needs that goes through such a text once, and less than one that starts over at each character. */
const SLOW_MS = 1000;

/**
 * Checks that `parse` takes any text of these pieces without throwing, with a part of it repeated over and over.
 * That is what makes a regular expression backtrack. Only under `FUZZ` is the text long, and the parser timed.
 */
export function expectToCope(parse, pieces) {
  const unit = fc.constantFrom(...pieces.filter(Boolean));
  const part = (minLength) => fc.string({ unit, minLength, maxLength: 3 });
  const property = fc.property(part(0), part(1), part(0), (start, middle, end) => {
    const msFor = (chars) => {
      const before = process.cpuUsage();
      parse(start + middle.repeat(chars / middle.length) + end);
      return process.cpuUsage(before).user / 1000;
    };
    if (!FUZZ_SECONDS) msFor(300);
    // A tenth of the text takes a quadratic parser a hundredth of the time, which rules most texts out cheaply.
    else if (msFor(LONG_CHARS / 10) > SLOW_MS / 200) expect(msFor(LONG_CHARS)).toBeLessThan(SLOW_MS);
  });
  fc.assert(property, { endOnFailure: !!FUZZ_SECONDS });
}
