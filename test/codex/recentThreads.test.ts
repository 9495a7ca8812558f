import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { foreignThread } from "../support/otherClients";
import { scriptedSandbox } from "../support/server";
import { openSession } from "../support/session";

test("the recent threads are other drafts and any client's threads, and listing them starts and trusts nothing", async () => {
  const { sandbox } = await scriptedSandbox();
  await foreignThread(sandbox, { sandbox: "read-only" }, "From the CLI");
  const config = () => readFileSync(path.join(sandbox.codexHome, "config.toml"), "utf8");
  const before = config();
  const { session, show } = await openSession(sandbox);
  const [earlier, current] = [await show(), await show()];
  earlier.thread.draft.setText("An earlier draft");
  current.thread.draft.setText("Being typed");

  const titles = (await session.history.recent(current.key)).map(({ title }) => title);
  expect(titles).toEqual(["An earlier draft", "From the CLI"]);
  const { connection } = await session.server.connect();
  expect([(await connection.request("thread/loaded/list", {})).data, config()]).toEqual([[], before]);
});

test("without Codex there are no recent threads, and no error", async () => {
  const { sandbox } = await scriptedSandbox();
  const { session } = await openSession(sandbox);
  await session.server.dispose();
  expect(await session.history.recent("none")).toEqual([]);
});
