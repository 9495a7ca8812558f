import fc from "fast-check";
import { expect, test } from "vitest";
import { editorTools, estimateTokens, projectHistory, wrapUntrusted } from "../../src/context";
import { entriesFor } from "../../src/context/entries";

const anyText = fc.string({ unit: "binary" });
const longText = fc.tuple(anyText, fc.nat(8000)).map(([text, times]) => text.repeat(times));

test("a passage's parts are small enough for Codex, sort in order, and join to the text", () => {
  fc.assert(
    fc.property(longText, anyText, (text, name) => {
      const entries = Object.entries(entriesFor({ group: "file", name, heading: "Heading.", text }));
      const keys = entries.map(([key]) => key);
      expect(keys).toEqual(keys.toSorted());
      for (const [key, { value }] of entries) {
        expect(key).toMatch(/^\w{1,64}$/);
        expect(Buffer.byteLength(value)).toBeLessThan(33_000);
      }
      expect(entries.map(([, { value }]) => value.slice(value.indexOf("\n\n") + 2)).join("")).toBe(text);
    }),
  );
});

test("the keys and tool names that threads keep have not changed", () => {
  expect(Object.keys(entriesFor({ group: "file", name: "SOUL.md", heading: "" }))).toEqual([
    "file_SOUL_md_bde0ac76_001",
  ]);
  expect(editorTools.map(({ name }) => name)).toEqual([
    "editor_diagnostics",
    "editor_locate",
    "editor_symbols",
    "editor_state",
  ]);
});

test("neither a text nor its name can close the wrapper", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const forged = wrapUntrusted("a", text);
      const wrapped = wrapUntrusted(forged, forged).split("\n");
      expect(wrapped.slice(1, -1).join("\n")).toBe(forged);
      expect(wrapped.slice(0, -1).join("\n")).not.toContain(wrapped.at(-1));
    }),
  );
});

test("projected history stays within its budget, and keeps the newest message", () => {
  const message = fc.record({
    role: fc.constantFrom("user", "assistant"),
    text: fc.oneof(anyText, longText),
  });
  fc.assert(
    fc.property(
      fc.array(message, { minLength: 1 }),
      fc.integer({ min: 300, max: 8000 }),
      (messages, budget) => {
        const { text, kept, dropped } = projectHistory(messages, budget);
        expect(estimateTokens(text)).toBeLessThanOrEqual(budget);
        expect(kept).toBeGreaterThan(0);
        expect(kept + dropped).toBe(messages.length);
        expect(text.includes(`first ${dropped} messages are left out`)).toBe(dropped > 0);
      },
    ),
  );
});

test("a message that is too long for the history says what it lost", () => {
  const { text } = projectHistory([{ role: "assistant", text: `START${"x".repeat(100_000)}END` }]);
  expect(text).toMatch(/STARTx+\\n\[\d+ characters left out\]\\nx+END/);
});
