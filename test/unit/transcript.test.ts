import fc from "fast-check";
import { expect, test } from "vitest";
import { Viewport } from "../../src/editor/chat/viewport";
import { MAX_ROWS } from "../../src/messages/limits";
import { applyPatch, diffState, emptyState } from "../../src/messages/patch";
import { item } from "../../src/protocol/items";
import { unwrapCommand } from "../../src/threads/transcript/commandLine";
import { MAX_OUTPUT_CHARS } from "../../src/threads/transcript/toolRows";
import { Transcript } from "../../src/threads/transcript/transcript";
import { TurnMeter } from "../../src/threads/turns/meter";

const event = (method, turnId, params) => ({ method, params: { threadId: "thread", turnId, ...params } });
const ended = (turnId, status = "completed") =>
  event("turn/completed", turnId, { turn: { id: turnId, status, items: [] } });
const reply = (id, text) => ({ type: "agentMessage", id, text });
const command = (id, status, aggregatedOutput = null) => ({
  type: "commandExecution",
  id,
  command: "ls",
  cwd: "/w",
  status,
  commandActions: [],
  aggregatedOutput,
});

function reduce(events) {
  const transcript = new Transcript("/w");
  for (const each of events) transcript.apply(each);
  return transcript;
}

const text = fc.string({ unit: "binary", maxLength: 6 });
const turns = fc.array(
  fc.array(fc.record({ runs: fc.boolean(), deltas: fc.array(text, { maxLength: 3 }) }), {
    minLength: 1,
    maxLength: 4,
  }),
  { maxLength: 4 },
);

function eventsOf(script) {
  return script.flatMap((items, turn) => [
    ...items.flatMap(({ runs, deltas }, index) => {
      const [turnId, id] = [`turn${turn}`, `item${turn}.${index}`];
      return [
        event("item/started", turnId, { item: runs ? command(id, "inProgress") : reply(id, "") }),
        ...deltas.map((delta) =>
          event(runs ? "item/commandExecution/outputDelta" : "item/agentMessage/delta", turnId, {
            itemId: id,
            delta,
          }),
        ),
        event("item/completed", turnId, {
          item: runs ? command(id, "completed", deltas.join("")) : reply(id, deltas.join("")),
        }),
      ];
    }),
    ended(`turn${turn}`),
  ]);
}

test("early, late, doubled and foreign events end in the same rows", () => {
  const foreign = [
    event("item/agentMessage/delta", "other", { itemId: "nobody", delta: "x" }),
    event("skills/changed", "", {}),
  ];
  const jumbled = turns.map(eventsOf).chain((events) => {
    const all = [...events, ...events, ...foreign];
    return fc.tuple(fc.constant(events), fc.shuffledSubarray(all, { minLength: all.length }));
  });
  fc.assert(
    fc.property(jumbled, ([events, shuffled]) => {
      const byId = ({ rows }) => rows.toSorted((a, b) => a.id.localeCompare(b.id));
      const transcript = reduce(shuffled);
      expect(byId(transcript)).toEqual(byId(reduce(events)));
      transcript.rows.forEach((row, index) => {
        expect(transcript.indexOf(row.id)).toBe(index);
        expect(index).toBeLessThanOrEqual(transcript.indexOf(`turn:${row.turnId}`));
      });
    }),
  );
});

test("patches, however they are batched, bring the panel to the host's state", () => {
  fc.assert(
    fc.property(turns, fc.infiniteStream(fc.boolean()), (script, flushes) => {
      const transcript = new Transcript("/w");
      let [sent, panel] = [emptyState, emptyState];
      for (const each of eventsOf(script)) {
        transcript.apply(each);
        if (!flushes.next().value) continue;
        const state = {
          view: { ...emptyState.view, title: each.params.turnId },
          rows: transcript.rows.slice(-3),
        };
        panel = applyPatch(panel, JSON.parse(JSON.stringify(diffState(sent, state) ?? {})));
        expect(panel).toEqual((sent = state));
      }
    }),
  );
});

test("a delta travels alone, and neither a window nor an output grows with the thread", () => {
  const transcript = reduce(
    Array.from({ length: 1000 }, (_, id) =>
      event("item/started", "t", { item: reply(`${id}`, "x".repeat(500)) }),
    ),
  );
  const window = new Viewport();
  const state = () => ({ ...emptyState, rows: window.read(transcript).rows });
  const before = state();
  transcript.apply(event("item/agentMessage/delta", "t", { itemId: "999", delta: "!" }));
  expect(diffState(before, state())).toEqual({ appended: [{ id: "999", text: "!" }] });
  window.reveal(transcript, transcript.get("100"));
  expect(window.read(transcript)).toMatchObject({ start: 60, hasLater: true, rows: { length: MAX_ROWS } });

  transcript.apply(event("item/started", "t", { item: command("c", "inProgress") }));
  for (let count = 0; count < 100; count++) {
    transcript.apply(
      event("item/commandExecution/outputDelta", "t", { itemId: "c", delta: `${"y".repeat(999)}\n` }),
    );
  }
  expect(transcript.get("c").clipped).toBe(true);
  expect(transcript.get("c").text.length).toBeLessThanOrEqual(MAX_OUTPUT_CHARS);
});

test.each([
  [{ type: "hologram" }, "Codex did something that this version cannot show: hologram"],
  [{ type: "agentMessage", text: 7 }, "Codex did something that this version cannot show: agentMessage"],
  [{ type: "webSearch", query: "zod", future: true }, "Searched the web for “zod”"],
  [{ type: "imageView", path: "/w/a.png" }, "Looked at a.png"],
  [{ type: "imageGeneration", status: "completed", revisedPrompt: "A cat" }, "Made an image: A cat"],
  [
    { type: "collabAgentToolCall", tool: "spawnAgent", status: "new", receiverThreadIds: [], prompt: "Look" },
    "Started a sub-agent: Look",
  ],
  [{ type: "hookPrompt", fragments: [{ text: "Lint" }] }, "A hook added: Lint"],
  [{ type: "sleep", durationMs: 2000 }, "Waited 2 s"],
])("%j has a row", (raw, expected) => {
  expect(
    reduce([event("item/completed", "t", { item: item.parse({ id: "i", ...raw }) })]).rows,
  ).toMatchObject([{ kind: "note", text: expected }]);
});

test("retries and plan steps each keep to one row", () => {
  const retry = (message) => event("error", "t", { error: { message }, willRetry: true });
  const steps = (status) => event("turn/plan/updated", "t", { plan: [{ step: "Read", status }] });
  expect(reduce([retry("1/5"), retry("2/5"), steps("pending"), steps("completed")]).rows).toMatchObject([
    { text: "2/5" },
    { steps: [{ text: "Read", status: "completed" }] },
  ]);
  const ended = event("turn/completed", "t", { turn: { id: "t", status: "completed" } });
  expect(reduce([retry("1/5"), ended]).rows[0].text).toBe("Codex had to retry");
});

test("a command is unwrapped only when the wrapper hides nothing", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (script) => {
      expect(unwrapCommand(`/bin/bash -lc '${script.replaceAll("'", `'"'"'`)}'`)).toBe(script);
      expect(unwrapCommand(`/bin/zsh -c "${script.replace(/["\\$`]/g, "\\$&")}"`)).toBe(script);
    }),
  );
  const powershell = String.raw`"C:\\WINDOWS\\System32\\WindowsPowerShell\\v1.0\\powershell.exe"`;
  expect(unwrapCommand(`${powershell} -NoProfile -Command 'npm test'`)).toBe("npm test");
  for (const whole of [
    String.raw`"C:\\repo\\powershell.exe" -Command 'npm test'`,
    "/bin/bash -lc ls; rm x",
    "./bin/bash -lc ls",
    "/bin/bash -lc 'ls' extra",
    '/bin/sh -c "$(rm x)"',
  ]) {
    expect(unwrapCommand(whole)).toBe(whole);
  }
});

test("a turn's speed leaves out the time that its commands take", () => {
  const meter = new TurnMeter(0, 100);
  const usage = (totalTokens) =>
    event("thread/tokenUsage/updated", "t", {
      tokenUsage: {
        total: { totalTokens },
        last: { inputTokens: 10, cachedInputTokens: 5, outputTokens: 50 },
      },
    });
  meter.observe(event("item/agentMessage/delta", "t", { delta: "a" }), 600);
  meter.observe(event("item/started", "t", { item: command("c", "inProgress") }), 1100);
  meter.observe(usage(60), 9000);
  meter.observe(usage(60), 9001);
  meter.observe(usage(120), 10_000);
  expect(meter.read()).toEqual({
    preparingMs: 100,
    firstTokenMs: 600,
    tokensPerSecond: 50,
    inputTokens: 20,
    cachedTokens: 10,
    outputTokens: 100,
  });
});
