import fc from "fast-check";
import { expect, test } from "vitest";
import { idle, isBusy, isRunning, isSteerable, reduce } from "../../src/threads/state";
import { cases } from "../support/fuzz";

const notified = (method, threadId, params = {}) => ({
  type: "notified",
  ownId: "own",
  notification: { method, params: { threadId, ...params } },
});
const started = (id, threadId = "own") => notified("turn/started", threadId, { turn: { id } });
const completed = (id, threadId = "own") => notified("turn/completed", threadId, { turn: { id } });
const [preparing, requested] = ["preparing", "requested"].map((type) => ({ type, origin: "user" }));
const accepted = (turnId) => ({ type: "accepted", turnId });
const [attemptEnded, stopped, linkLost] = [
  { type: "attemptEnded" },
  { type: "stopped", at: 7 },
  { type: "linkLost" },
];
const after = (...actions) => actions.reduce(reduce, idle);

const ofAgent = fc.constantFrom(
  started("a", "agent"),
  completed("a", "agent"),
  notified("thread/goal/updated", "agent", { goal: { status: "active" } }),
  notified("hook/completed", "agent", { run: { eventName: "userPromptSubmit", status: "blocked" } }),
);
const anyAction = fc.oneof(
  ofAgent,
  fc.constantFrom(preparing, requested, accepted("1"), accepted(""), attemptEnded, stopped, linkLost),
  fc.constantFrom(started("1"), started("2"), completed("1"), {
    type: "rejoined",
    threadId: "own",
    turnId: "2",
  }),
  fc.constantFrom(
    { type: "goalRead", goal: { status: "active" } },
    { type: "commandsListed", commands: [{ itemId: "c" }] },
  ),
);
const anyState = fc.array(anyAction, { maxLength: 20 }).map((actions) => after(...actions));

test.each([0, 1, 2])("a turn is ours and ends once, with the reply to its request at place %d", (place) => {
  const actions = [started("1"), completed("1")].toSpliced(place, 0, accepted("1"), attemptEnded);
  const turns = actions.map((_, count) => after(preparing, requested, ...actions.slice(0, count + 1)).turn);
  expect(turns.filter(Boolean)).toEqual(Array(place === 2 ? 1 : 3).fill({ id: "1", origin: "user" }));
  expect(after(preparing, requested, ...actions)).toEqual(idle);
});

test("a turn that begins while ours is prepared stays external when our message joins it", () => {
  const state = after(preparing, started("theirs"), requested, accepted("theirs"), attemptEnded);
  expect(state.turn).toEqual({ id: "theirs", origin: "external" });
});

test("a compaction runs from its reply, and gets its id from Codex's announcement", () => {
  const state = after(preparing, requested, accepted(""), attemptEnded);
  expect([isRunning(state), isSteerable(state)]).toEqual([true, false]);
  expect(reduce(state, started("1")).turn).toEqual({ id: "1", origin: "user" });
});

test("Stop ends a preparation at once, but waits for a turn that has been requested", () => {
  expect(after(preparing, stopped)).toEqual(idle);
  expect(after(preparing, requested, stopped, accepted("1"), attemptEnded).stoppedAt).toBe(7);
  expect(after(preparing, requested, stopped, attemptEnded)).toEqual(idle);
});

test("a stop never outlasts what it stopped", () => {
  fc.assert(
    fc.property(anyState, (state) => state.stoppedAt === undefined || isRunning(state)),
    cases(2000),
  );
});

test("nothing is left running by a lost link, even if the reply to a request comes after it", () => {
  fc.assert(
    fc.property(anyState, (state) => !isBusy([linkLost, accepted("1"), attemptEnded].reduce(reduce, state))),
  );
});

test("a sub-agent's events change nothing of the thread's own turn or goal", () => {
  fc.assert(
    fc.property(anyState, ofAgent, (state, action) => {
      expect({ ...reduce(state, action), announced: state.announced }).toEqual(state);
    }),
  );
});

test("no action changes the state that it is given, and streamed text makes no new one", () => {
  fc.assert(
    fc.property(anyState, anyAction, (state, action) => {
      const copy = structuredClone(state);
      reduce(state, action);
      expect(state).toEqual(copy);
      expect(reduce(state, notified("item/agentMessage/delta", "own", { delta: "x" }))).toBe(state);
    }),
  );
});
