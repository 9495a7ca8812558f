import { expect, test } from "vitest";
import { Updates } from "../../src/base/updates";
import { gate } from "../support/scriptedModel.mjs";

test("requests during an update lead to one more, also while someone waits for the first", async () => {
  const [started, mayEnd] = [gate(), gate()];
  let runs = 0;
  const updates = new Updates(() => (runs++, started.open(), mayEnd));
  updates.request();
  await started;
  void updates.settled();
  updates.request();
  updates.request();
  mayEnd.open();
  await updates.settled();
  expect(runs).toBe(2);
});
