import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { PatchSender } from "../../src/editor/chat/patchSender";
import { applyPatch, emptyState } from "../../src/messages/patch";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A reply that streams to a panel. */
function streaming() {
  let reply = { id: "reply", turnId: "turn", kind: "agent", text: "", status: "running" };
  const panel = { state: emptyState, patches: 0 };
  const sender = new PatchSender(
    () => ({ state: { ...emptyState, rows: [reply] }, folder: "" }),
    ({ patch }) =>
      Object.assign(panel, { state: applyPatch(panel.state, patch), patches: panel.patches + 1 }),
  );
  sender.start();
  panel.patches = 0;
  const change = (fields) => {
    reply = { ...reply, ...fields };
    sender.schedule();
    vi.advanceTimersByTime(16);
  };
  const write = (frames, charsPerFrame) => {
    for (let frame = 0; frame < frames; frame++) change({ text: reply.text + "x".repeat(charsPerFrame) });
  };
  return { panel, change, write, shown: () => panel.state.rows[0] };
}

test("text at a model's usual pace is sent every frame, also after a flood", () => {
  const { panel, write } = streaming();
  write(60, 20);
  expect(panel.patches).toBe(60);

  write(60, 1000);
  write(20, 20);
  panel.patches = 0;
  write(60, 20);
  expect(panel.patches).toBe(60);
});

test("a flood is sent four times a second, and its rest follows by itself", () => {
  const { panel, write, shown } = streaming();
  write(70, 1000);
  expect(panel.patches).toBe(4);
  vi.advanceTimersByTime(250);
  expect(shown().text).toHaveLength(70_000);
});

test("the end of a flood is not held back", () => {
  const { change, write, shown } = streaming();
  write(3, 1000);
  expect(shown().text).toBe("");
  change({ status: "done" });
  expect(shown()).toMatchObject({ status: "done", text: "x".repeat(3000) });
});
