import fc from "fast-check";
import { expect, test } from "vitest";
import { groupLooks } from "../../webview/transcript/looks";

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

test("reads group with the thoughts between them, and with nothing else", () => {
  expect(groupLooks(rowsOf("tltlltalclt")).map(spelled)).toEqual(["t", "ltll", "t", "a", "l", "c", "l", "t"]);
});

test("grouping loses no row, and moves none", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...Object.keys(kinds))), (letters) => {
      expect(groupLooks(rowsOf(letters)).flat()).toEqual(rowsOf(letters));
    }),
  );
});
