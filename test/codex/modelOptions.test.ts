import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findModel, isCostly, upgradeNote } from "../../src/messages/models";
import { pinnedCodex, writeFiles } from "../support/sandbox.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession, startChat } from "../support/session";

/** What the panel shows of the Fast tier before a turn, and the tier that the model is then asked for. */
async function tierOf(chat, model) {
  await chat.session.account.ensureModels();
  const { fast } = chat.view.options;
  await chat.turn();
  return [fast, model.last.service_tier];
}

test("Fast is a thread's own: it outlasts a restart, holds in plan mode, and can be turned off", async () => {
  const { chat, model, sandbox, show, close } = await startChat();
  expect(await tierOf(chat, model)).toEqual([false, undefined]);
  await chat.thread.setOptions({ fast: true });
  expect(await tierOf(chat, model)).toEqual([true, "priority"]);
  expect(await tierOf(await show(), model)).toEqual([false, undefined]);
  expect(await tierOf(await show(await chat.thread.sibling()), model)).toEqual([false, undefined]);
  await close();

  const again = await (await openSession(sandbox)).show(chat.key);
  await again.thread.setOptions({ plan: true });
  expect(await tierOf(again, model)).toEqual([true, "priority"]);
  await again.thread.setOptions({ fast: false });
  expect(await tierOf(again, model)).toEqual([false, undefined]);
  await again.thread.setOptions({ fast: true, model: "house-model" });
  expect(await tierOf(again, model)).toEqual([undefined, undefined]);
});

test("a config that asks for Fast gets it, until a thread turns it off", async () => {
  const { chat, model, sandbox, close } = await startChat({ config: 'service_tier = "fast"' });
  await chat.turn();
  expect(await tierOf(chat, model)).toEqual([true, "priority"]);
  await chat.thread.setOptions({ fast: false });
  await close();
  const again = await (await openSession(sandbox)).show(chat.key);
  expect(await tierOf(again, model)).toEqual([false, undefined]);
});

test("a costly effort stays with its thread and its forks, and new threads get the last everyday one", async () => {
  const { chat, model, session, show } = await startChat();
  const effortOf = async (each) => (await each.turn(), model.last.reasoning.effort);
  await chat.thread.setOptions({ effort: "high" });
  await chat.thread.setOptions({ effort: "max" });
  expect(await effortOf(chat)).toBe("max");
  expect(await effortOf(await show())).toBe("high");
  expect(await effortOf(await show(await chat.thread.sibling()))).toBe("high");
  expect(await effortOf(await show(await chat.thread.fork()))).toBe("max");

  await session.account.ensureModels();
  const efforts = new Set(session.account.models.flatMap((each) => each.efforts));
  expect([...efforts].filter(isCostly)).toEqual(["max", "ultra", "persistent"]);
});

test("a costly effort that an earlier release stored for the folder is not inherited", async () => {
  const { model, sandbox, session, close } = await startChat();
  await session.record.setModel({ model: "gpt-6-sol", effort: "ultra" });
  await close();
  await (await (await openSession(sandbox)).show()).turn();
  expect(model.last).toMatchObject({ model: "gpt-6-sol", reasoning: { effort: "medium" } });
});

test("the catalogue's descriptions, successors and dates of retirement reach the pickers", async () => {
  const { sandbox } = await scriptedSandbox();
  const options = { env: sandbox.env, encoding: "utf8", maxBuffer: 2 ** 26 };
  const catalogue = JSON.parse(execFileSync(pinnedCodex(), ["debug", "models", "--bundled"], options));
  const retiresAt = Date.parse("2031-03-04T12:00:00Z");
  catalogue.models.find(({ slug }) => slug === "gpt-5.5").upgrade.retirement_at = new Date(retiresAt);
  const [file, config] = ["models.json", "config.toml"].map((name) => path.join(sandbox.codexHome, name));
  writeFiles(sandbox.codexHome, {
    "models.json": JSON.stringify(catalogue),
    "config.toml": `model_catalog_json = ${JSON.stringify(file)}\n${readFileSync(config, "utf8")}`,
  });

  const { account } = (await openSession(sandbox)).session;
  await account.ensureModels();
  expect(findModel(account.models, "gpt-5.5")).toMatchObject({
    description: "Legacy coding model.",
    effortDescriptions: { low: "Fast responses with lighter reasoning" },
    fast: { description: "1.5x speed, increased usage" },
    upgrade: { to: "gpt-6-sol", retiresAt },
  });
  const note = (id, now) => upgradeNote(account.models, findModel(account.models, id).upgrade, now);
  expect(note("gpt-5.5", retiresAt - 1)).toMatch(/^retires on .*2031/);
  expect(note("gpt-5.5", retiresAt + 1)).toMatch(/^retired on .*2031/);
  expect(note("gpt-5.6-luna", retiresAt)).toBe("superseded by GPT-6-Luna");
});
