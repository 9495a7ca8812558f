import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, composer, newThread, transcript, turnsEnded } from "../support/panel.mjs";
import { copiesOf, gate, httpError, runEscalated, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat;
const list = (name) => chat.getByRole("list", { name, exact: true });

async function attachRetry() {
  await composer(chat).pressSequentially("@retry");
  await chat.getByRole("option", { name: /retry\.ts/ }).click();
  await button(chat, "Remove retry.ts").waitFor();
}

beforeAll(async () => {
  editor = await openSharedEditor({ folders: ["api", "web"], files: { "api/retry.ts": "export {};\n" } });
  ({ model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("a side question is answered beside a waiting turn, and what waits behind that turn says why it is held", async () => {
  const card = chat.getByRole("region", { name: "Side question" });
  await editor.send("/side Too early?");
  await chat.getByText("nothing to ask about").waitFor();
  await expect.poll(() => composer(chat).inputValue()).toBe("/side Too early?");

  const rest = gate();
  model.script(
    runEscalated("npm install -D fake-timers"),
    httpError(400, { message: "The model is resting." }),
    say([
      "The test waits on a **real timer**",
      rest,
      ", so it races on CI. With `fake-timers` it steps the clock.",
    ]),
  );
  await editor.send("Fix the flaky retry test");
  await button(chat, "Approve").waitFor();
  await transcript(chat)
    .getByRole("button", { name: /^npm install.*Waiting for you/ })
    .waitFor();
  await attachRetry();
  await composer(chat).fill("/side Why does it need that package?");
  for (let presses = 0; presses < 2; presses++) await editor.page.keyboard.press("Enter");
  await card.getByText("The model is resting.").waitFor();
  await inspectLook(editor, chat, "side-failed");
  await button(card, "Ask again").click();
  await card.locator("strong", { hasText: "real timer" }).waitFor();
  const approveAt = await button(chat, "Approve").boundingBox();
  rest.open();
  await button(card, "Copy the answer").click();
  expect(await button(chat, "Approve").boundingBox()).toEqual(approveAt);
  expect(await card.innerText()).toMatch(/steps the clock\.\s+Not part of the thread$/);
  expect([await list("Queue").count(), await transcript(chat).getByText("real timer").count()]).toEqual([
    0, 0,
  ]);

  await editor.send("Then tidy this up");
  await list("Queue").getByRole("list", { name: "Attachments" }).getByText("retry.ts").waitFor();
  const size = editor.page.viewportSize();
  // Above the Threads view, that leaves the chat under 500 px.
  await editor.page.setViewportSize({ ...size, height: 720 });
  const overflows = () =>
    chat.locator(".chat").evaluate((box) => innerHeight >= 500 || box.scrollHeight > box.clientHeight);
  await expect.poll(overflows).toBe(false);
  await editor.page.setViewportSize(size);
  await inspectLook(editor, chat, "side-and-queued");
  await composer(chat).press("Escape");
  await card.waitFor({ state: "detached" });
  expect(await button(chat, "Approve").isVisible()).toBe(true);
  await composer(chat).press("Escape");
  await list("Queue").getByText("Not sent. You stopped the turn before it.").waitFor();
  await inspectLook(editor, chat, "held");
  expect(model.requests.map((request) => copiesOf(request, "need that package"))).toEqual([0, 1, 1]);
});

test("the empty screen leads back to a thread that spans folders, and a way to begin only fills the composer", async () => {
  await editor.send("Share the types between both");
  await turnsEnded(chat, 1);
  await editor.command("Codex Threads: Add or Remove Folders in Thread…");
  await editor.pick("web");
  await button(editor.page, "OK").click();
  await chat.getByText("Works in api and web").waitFor();
  await inspectLook(editor, chat, "spanning");

  await newThread(chat);
  const recent = list("Recent").getByRole("button", { name: /^Share the types/ });
  await recent.waitFor();
  await inspectLook(editor, chat, "recent");
  const place = await recent.boundingBox();
  await button(chat, "Explain this project").click();
  await button(chat, "Plan a change").click();
  await editor.page.keyboard.type("a cache");
  expect(await composer(chat).inputValue()).toBe("/plan a cache");
  expect(await list("Ways to begin").getByRole("button", { disabled: false }).count()).toBe(0);
  expect([await recent.boundingBox(), model.requests.length]).toEqual([place, 1]);

  await recent.click();
  await button(chat, "Change the folders").click();
  await editor.pick("web");
  await button(editor.page, "OK").click();
  await chat.getByText("Works in").waitFor({ state: "detached" });
});
