import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { anchorAt } from "../../src/changes";
import { openAutomated } from "../support/automation";
import { drive } from "../support/checks";
import { createSample, demoFiles, removeWorktrees, testCommand, tour } from "../support/demo.mjs";
import { demoReply, demoTitle } from "../support/demoModel.mjs";
import { scriptedSandbox } from "../support/server";
import { filesOf, textIn } from "../support/worktrees";

const faulty = demoFiles["cart.mjs"];
const fixed = faulty.replace("item.cents;", "item.cents * item.quantity;");
const withDiscount = (cart) =>
  cart
    .replace("(items) {", "(items, discount = 0) {")
    .replace("return sum;", "return Math.round(sum * (1 - discount / 100));");

/** Has Codex answer each call at once, as it does after 30 s when an approval waits. */
const impatient = (request) =>
  [demoReply(request)].flat().map((step) => ({
    play: (reply) =>
      step.play({
        emit(event) {
          if (event.item?.input) event.item.input = `// @exec: {"yield_time_ms": 1}\n${event.item.input}`;
          reply.emit(event);
        },
      }),
  }));

async function startDemo(settings?) {
  const { model, sandbox } = await scriptedSandbox();
  const { workspace } = sandbox;
  Object.assign(model, { fallback: demoReply, title: demoTitle });
  createSample(workspace);
  const window = await openAutomated(sandbox, { settings });
  const cart = () => textIn(workspace, "cart.mjs");

  async function open(key?) {
    const chat = await window.show(key);
    const driver = drive(window, chat);
    const reply = () => chat.rowsOf("agent").at(-1).text;
    return Object.assign(chat, driver, {
      reply,
      ask: async (text) => (await driver.task(text), reply()),
      comment(remark) {
        const place = { label: "cart.mjs:5", path: path.join(workspace, "cart.mjs") };
        const lines = { text: cart().split("\n")[4], anchor: anchorAt(cart(), [4, 5]) };
        chat.thread.draft.attach({ kind: "comment", remark, ...place, ...lines });
      },
    });
  }
  return { ...window, model, sandbox, workspace, cart, open, chat: await open() };
}

test("the demo's tour: a fix, a comment, a check and a worktree", async () => {
  const { session, sandbox, workspace, cart, open, chat } = await startDemo({
    access: "auto",
    autoTitle: true,
  });

  expect(await chat.ask(tour.fix)).toMatch(/The tests pass\.\s+\*Scripted reply/);
  expect(cart()).toBe(fixed);
  await chat.until(() => chat.view.title === "Fix the cart total");

  chat.comment(tour.comment);
  expect(await chat.ask("")).toContain("The tests pass.");
  const reviewed = fixed.replace("item.quantity", "(item.quantity ?? 1)");
  expect(cart()).toBe(reviewed);

  await chat.check.set(testCommand);
  await chat.ask(tour.discount);
  expect(chat.feet().slice(2)).toMatchObject([{ status: "failed" }, { status: "passed" }]);
  expect(cart()).toBe(withDiscount(reviewed));

  const before = filesOf(workspace);
  const key = await session.worktrees.newThread();
  const worktree = session.worktrees.of(key);
  expect(await (await open(key)).ask(tour.receipt)).toContain("Choose **Apply**");
  expect(filesOf(workspace)).toEqual(before);
  await worktree.apply();
  expect(textIn(workspace, "receipt.mjs")).toContain("export function receipt(items)");
  expect(filesOf(workspace)).toEqual(filesOf(worktree.site.top));

  await chat.thread.commit.begin();
  await chat.until(() => !chat.view.commit.drafting);
  expect(chat.view.commit.message).toMatch(
    /^Count each item by its quantity\n\n- Count a missing.*\n- Add a discount\n- Round.*$/,
  );

  removeWorktrees(workspace, sandbox.home);
  expect(readdirSync(path.dirname(worktree.site.top), { recursive: true })).toEqual([".data"]);
});

test("off the tour, the demo's model says only what is so", async () => {
  const { model, sandbox, cart, open, chat } = await startDemo();

  chat.comment(tour.comment);
  expect(await chat.ask("")).toContain("left it alone");
  chat.comment("Rename this");
  expect(await chat.ask("")).toContain("I cannot act on it");
  expect(await chat.ask("Write a poem")).toContain("I am a script");
  await chat.thread.setOptions({ plan: true });
  expect(await chat.ask(tour.fix)).toContain("Leave plan mode");
  await chat.thread.setOptions({ plan: false, access: "ask" });
  await chat.send(tour.fix);
  await chat.answer("Decline");
  await chat.over();
  expect(chat.reply()).toContain("The patch was declined");
  chat.thread.side.ask("Is the bug fixed?");
  await chat.until(() => chat.view.side.answer.includes("I am a script"));
  expect(cart()).toBe(faulty);

  // The check now finds two faults, and both are mended in one round.
  const other = await open();
  await other.check.set(testCommand);
  await other.ask(tour.discount);
  expect(cart()).toBe(withDiscount(fixed));
  expect(await other.ask(tour.discount)).toContain("in the files already");
  other.thread.goal.start({ objective: tour.fix, tokenBudget: null });
  await other.until(() => other.view.goal?.status === "paused" && !other.view.turn);
  expect(other.rowsOf("agent").filter(({ text }) => text.includes("nothing to fix"))).toHaveLength(1);

  await other.check.set(undefined);
  await other.thread.changes.undo({ turn: other.rowsOf("turn")[1].turnId });
  sandbox.write({ "test.mjs": `${demoFiles["test.mjs"]}test("mine", 1, 2);\n` });
  model.fallback = impatient;
  expect(await other.ask(tour.fix)).toContain("The tests do not pass yet.");
  expect(cart()).toContain("item.quantity");
  expect(await other.ask(tour.fix)).toContain("no fix for this failure");
});
