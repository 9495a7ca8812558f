import fc from "fast-check";
import { expect, test } from "vitest";
import { CommandRecord } from "../../src/threads/composer/terminalText";

function recorded(chunks, ended = { exitCode: 1 }) {
  const record = new CommandRecord("make", undefined);
  for (const chunk of ["\x1b]633;C\x07", ...chunks]) record.append(chunk);
  return Object.assign(record, { ended }).text;
}

test("a command reads as it did on screen", () => {
  const written = "\x1b[?25l10%\r90%\r\x1b[K\x1b[1;31mfailed\x1b[0m\r\nok|\b\tnow\r\n";
  expect(recorded([written])).toBe("$ make\nfailed\nok\tnow\n\nExit code: 1");
  expect(recorded(["at 10%\b\b\b99%\b\b\b100%\r\n"])).toContain("\nat 100%\n");
  expect(recorded([], null)).toBe("$ make\n(No output was recorded.)\n\nStill running.");
});

test("of a flood, the end is kept and said to be only that", () => {
  const text = recorded(Array.from({ length: 100_000 }, (_, index) => `line ${index}\r\n`));
  expect(text).toMatch(
    /^\$ make\n\(Earlier lines are left out\.\)\nline \d+\n[^]*line 99999\n\nExit code: 1$/,
  );
  expect(text.length).toBeLessThan(20_100);
  expect(recorded(["x".repeat(1_000_000), "\r\n"])).toContain("x".repeat(19_000));
});

test("no control character gets through, however the output is split", () => {
  const codes = ["\x1b", "\x1b[", "\x1b]", "\x1b[2A", "\x1b[31m", "\x9b", "\x07", "\b", "\0", "\r", "\n"];
  const chunks = fc.array(fc.oneof(fc.constantFrom(...codes), fc.string()), { maxLength: 30 });
  fc.assert(
    fc.property(chunks, (written) => {
      expect(recorded(written)).not.toMatch(/(?![\n\t])\p{Cc}/u);
      expect(recorded(written)).toBe(recorded([written.join("")]));
    }),
  );
});
