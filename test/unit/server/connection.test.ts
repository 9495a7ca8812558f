import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Connection } from "../../../src/server/connection";
import { NoAnswer, RequestRefused } from "../../../src/server/errors";
import { handshake } from "../../../src/server/handshake";
import { recordingLog } from "../../support/server";

afterEach(() => void vi.useRealTimers());

/** A connection to a server that the test plays, for the faults that the real one will not show. */
function connected(reply = () => undefined) {
  const peer = { sent: [], heard: [], log: recordingLog() };
  peer.say = (message) => peer.sayText(JSON.stringify(message));
  const transport = {
    send(text) {
      const message = JSON.parse(text);
      peer.sent.push(message);
      const response = message.method && "id" in message && reply(message, peer.sent.length);
      if (response) peer.say({ id: message.id, ...response });
    },
    listen: (onMessage) => (peer.sayText = onMessage),
    closed: new Promise((resolve) => (peer.hangUp = resolve)),
    close: () => peer.hangUp("Closed."),
  };
  const connection = new Connection(transport, async () => ({ decision: "decline" }), peer.log);
  connection.onNotification((notification) => peer.heard.push(notification));
  return { connection, peer };
}

const warning = (message) => ({ method: "warning", params: { message } });
const overloaded = { error: { code: -32001, message: "Server overloaded; retry later." } };

test("whatever else arrives, good notifications are delivered in order, and before the close", async () => {
  const methods = fc.constantFrom(
    "turn/started",
    "new/thing",
    "constructor",
    "$/cancelRequest",
    "$/progress",
  );
  const noise = fc.oneof(
    fc.string(),
    fc.json(),
    fc
      .record(
        { method: methods, params: fc.jsonValue(), id: fc.jsonValue(), result: fc.jsonValue() },
        { requiredKeys: [] },
      )
      .map((message) => JSON.stringify(message)),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(noise, fc.string())), async (rounds) => {
      const { connection, peer } = connected();
      for (const [junk, text] of rounds) {
        peer.sayText(junk);
        peer.say({ method: "warning", params: { message: text, newField: 1 }, newField: 2 });
      }

      await connection.close();

      expect(peer.heard).toEqual(rounds.map(([, text]) => warning(text)));
    }),
  );
});

test("every request from the server gets an answer", async () => {
  const { peer } = connected();
  const method = "item/fileChange/requestApproval";

  peer.say({ id: 0, method: "new/request", params: {} });
  peer.say({ id: "b", method, params: { threadId: 5 } });
  peer.say({ id: 2, method, params: { threadId: "t", turnId: "u", itemId: "i" } });

  await expect
    .poll(() => peer.sent)
    .toMatchObject([
      { id: 0, error: { code: -32601 } },
      { id: "b", error: { code: -32602 } },
      { id: 2, result: { decision: "decline" } },
    ]);
});

test("an overloaded server is asked again, but a refusal is final", async () => {
  const { connection, peer } = connected(({ method }, count) =>
    method === "thread/delete"
      ? { error: { code: -32600, message: "No." } }
      : count < 3
        ? overloaded
        : { result: {} },
  );

  await connection.request("thread/archive", { threadId: "t" });
  await expect(connection.request("thread/delete", { threadId: "t" })).rejects.toEqual(
    new RequestRefused(-32600, "No."),
  );

  expect(peer.sent.map(({ method }) => method)).toEqual([
    ...Array(3).fill("thread/archive"),
    "thread/delete",
  ]);
});

test("a server that stays overloaded is not asked for ever", async () => {
  const { connection, peer } = connected(() => overloaded);

  await expect(connection.request("account/read", {})).rejects.toMatchObject(overloaded.error);

  expect(peer.sent).toHaveLength(7);
});

test("a request times out, and one that starts MCP servers does so later", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const { connection } = connected();
  const failures = [];
  for (const method of ["thread/start", "account/read"]) {
    connection.request(method, {}).catch((error) => failures.push(error));
  }

  await vi.advanceTimersByTimeAsync(299_000);
  expect(failures).toEqual([new NoAnswer("Codex did not answer account/read within 60 seconds.")]);
  await vi.advanceTimersByTimeAsync(1000);
  expect(failures).toHaveLength(2);
});

test("an answer just before the close counts, and the other requests learn the reason", async () => {
  const { connection, peer } = connected();
  const [answered, left] = ["a", "b"].map((threadId) => connection.request("thread/archive", { threadId }));

  peer.say({ id: peer.sent[0].id, result: {} });
  peer.hangUp("It crashed.");

  await expect(answered).resolves.toEqual({});
  await expect(left).rejects.toEqual(new NoAnswer("It crashed."));
});

test.for([{ result: { account: 1 } }, {}])(
  "the unusable answer %j leaves the outcome in doubt",
  async (answer) => {
    await expect(connected(() => answer).connection.request("account/read", {})).rejects.toThrow(NoAnswer);
  },
);

test("a server that is too old is turned down at the handshake", async () => {
  const { connection } = connected(() => ({
    result: { userAgent: "other client/0.99.0 (Linux)", codexHome: "/h" },
  }));

  await expect(handshake(connection, "1.0.0", true)).rejects.toMatchObject({
    status: { state: "tooOld", version: "0.99.0" },
  });
});
