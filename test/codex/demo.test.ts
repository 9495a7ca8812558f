import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { demoFiles, demoReply } from "../support/demo.mjs";
import { bareServer, scriptedSandbox } from "../support/server";
import { completeTurn, startThread } from "../support/turns";

test("the demo's script follows a decline, an approval and a further message", async () => {
  const { model, sandbox } = await scriptedSandbox({ files: demoFiles });
  model.fallback = demoReply(sandbox.workspace);
  const decisions = ["decline", "accept"];
  const { connection } = await bareServer(sandbox, {
    answer: async () => ({ decision: decisions.shift() }),
  }).connect();
  const threadId = await startThread(connection, { sandbox: "read-only" });
  const lastReply = async () => (await completeTurn(connection, threadId, "Fix it")).items.at(-1).text;
  const cart = () => readFileSync(path.join(sandbox.workspace, "cart.mjs"), "utf8");

  expect(await lastReply()).toContain("The change was not made.");
  expect(cart()).toBe(demoFiles["cart.mjs"]);
  expect(await lastReply()).toContain("The test passes now.");
  expect(cart()).toContain("item.cents * item.quantity");
  expect(await lastReply()).toContain("Scripted demo.");
});
