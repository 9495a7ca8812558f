import fc from "fast-check";
import { expect, test } from "vitest";
import { joiningDeltas } from "../../../src/server/deltas";

const delta = (itemId, text, more) => ({ method: "delta", params: { itemId, delta: text, ...more } });
const end = { method: "turn/completed", params: {} };

function through(messages) {
  const delivered = [];
  structuredClone(messages).forEach(joiningDeltas((message) => delivered.push(message)));
  return delivered;
}

test("a run of deltas arrives as one, with nothing behind it too", async () => {
  const delivered = through([delta("a", "x"), delta("a", "y"), delta("b", "z")]);
  await expect.poll(() => delivered).toEqual([delta("a", "xy"), delta("b", "z")]);
});

test("each letter keeps its text and its place among the other messages", () => {
  const message = fc.oneof(
    fc
      .tuple(fc.constantFrom("a", "b"), fc.string({ minLength: 1 }), fc.record({ summaryIndex: fc.nat(1) }))
      .map((parts) => delta(...parts)),
    fc.constantFrom(end, { id: 1, result: null }, { id: 2, method: "ask", params: { delta: "?" } }),
  );
  const letters = (messages) =>
    messages.flatMap((each) =>
      each.method === "delta" ? [...each.params.delta].map((delta) => ({ ...each.params, delta })) : each,
    );
  fc.assert(
    fc.property(fc.array(message), (messages) => {
      expect(letters(through([...messages, end]))).toEqual(letters([...messages, end]));
    }),
  );
});
