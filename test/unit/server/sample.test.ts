import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../../src/server/connection";
import { sample } from "../../../src/server/sample";
import { recordingLog } from "../../support/server";

test("a sample follows its request through an overload, and may take longer than any other request", async () => {
  const sent = [];
  let deliver;
  const say = (message) => deliver(JSON.stringify(message));
  const transport = {
    send: (text) => sent.push(JSON.parse(text)),
    listen: (onMessage) => (deliver = onMessage),
    closed: new Promise(() => undefined),
  };
  const connection = new Connection(transport, undefined, recordingLog());
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());

  const heard = [];
  const answer = sample(
    connection,
    { prompt: "?" },
    (delta) => heard.push(delta),
    new AbortController().signal,
  );
  say({ id: sent[0].id, error: { code: -32001, message: "Server overloaded; retry later." } });
  await vi.waitUntil(() => sent[1]);
  vi.advanceTimersByTime(3_600_000);
  for (const { id } of sent) {
    say({ method: "thread/sample/textDelta", params: { requestId: id, delta: `${id}` } });
  }
  say({ id: sent[1].id, result: { text: "Whole" } });

  expect([await answer, heard]).toEqual(["Whole", [`${sent[1].id}`]]);
});
