import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../../webview/transcript/fold";

const kinds = {
  l: { kind: "command", looks: [] },
  c: { kind: "command" },
  t: { kind: "reasoning", text: "Hm" },
  a: { kind: "agent", text: "So" },
};
const rowsOf = (letters) => [...letters].map((letter, id) => ({ ...kinds[letter], letter, id }));
const spelled = (entry) =>
  [entry]
    .flat()
    .map(({ letter }) => letter)
    .join("");

test("reads fold with the thoughts between them, and with nothing else", () => {
  expect(fold(rowsOf("tltlltalclt")).map(spelled)).toEqual(["t", "ltll", "t", "a", "l", "c", "l", "t"]);
});

test("folding loses no row, and moves none", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...Object.keys(kinds))), (letters) => {
      expect(fold(rowsOf(letters)).flat()).toEqual(rowsOf(letters));
    }),
  );
});
