import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook, inspectWindow } from "../support/look.mjs";
import { button, composer, newThread, transcript, turnsEnded } from "../support/panel.mjs";
import { callTool, gate, runEscalated, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { startWebhook } from "../support/webhook";

let editor, model, chat, page;

/** The browser under test always has the focus, so its page is told otherwise. */
const setFocused = (focused) =>
  page.evaluate((value) => {
    if (value) delete document.hasFocus;
    else document.hasFocus = () => false;
    document.dispatchEvent(new Event("visibilitychange"));
  }, focused);

beforeAll(async () => {
  editor = await openSharedEditor();
  ({ model, page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("/goal keeps bad input, and its bar pauses, edits, resumes and clears", async () => {
  const objective = "Make every test in the parser's suite pass, and skip none of them";
  const bar = chat.getByRole("group", { name: "Goal" });
  await editor.send(`/goal --budget lots ${objective}`);
  await chat.getByText("Give the budget as a number of tokens").waitFor();
  await expect.poll(() => composer(chat).inputValue()).toBe(`/goal --budget lots ${objective}`);

  const hold = gate();
  model.script(say("I will start with the lexer."), say(["The lexer passes.", hold]));
  await editor.send(`/goal --budget 5k ${objective}`);
  await transcript(chat).getByText("The lexer passes.").waitFor();
  await button(bar, "Pause").click();
  await bar.getByText("Goal paused").waitFor();
  hold.open();
  await turnsEnded(chat, 2);
  await button(bar, "Edit the goal").click();
  await bar.getByLabel("Budget in tokens").fill("50k");
  await inspectLook(editor, chat, "goal-edit");
  await button(bar, "Save").click();
  await bar.getByText("of 50k tokens").waitFor();

  await button(bar, "Resume").click();
  await bar.getByText("ran no tool and changed no file").waitFor();
  await button(chat, "Stop").waitFor({ state: "detached" });
  await inspectLook(editor, chat, "goal-stalled");
  model.script(say("Resumed."), callTool("goals__update_goal", { status: "complete" }));
  await editor.send("/goal resume");
  await bar.getByText("Goal met").waitFor();
  await button(bar, "Clear the goal").click();
  await bar.waitFor({ state: "detached" });
});

test("a notice goes with its request, and an address hears of what ends while the user is away", async () => {
  const webhook = await startWebhook();
  const input = page.locator(".quick-input-box input");
  await editor.command("Codex Threads: Set Notification Address…");
  await page.getByText("A webhook of ntfy").waitFor();
  await input.fill("http://chat.example/hook");
  await input.press("Enter");
  await page.getByText("Use an https address").waitFor();
  await input.fill(webhook.address);
  await input.press("Enter");
  await editor.notification(webhook.host).getByRole("button", { name: "Send a Test Message" }).click();
  await editor.notification("The test message was delivered").waitFor();

  const [asks, ends] = [gate(), gate()];
  model.script(() => asks.then(() => runEscalated("true")), say(["Done", ends]));
  await editor.send("Tidy up");
  await button(chat, "Stop").waitFor();
  await newThread(chat);
  asks.open();
  const notice = editor.notification("Codex is waiting for you: Tidy up");
  await notice.waitFor();
  await inspectWindow(editor, "waiting-notice");
  // The row moves to its group a moment after the notice, and a click on it is lost meanwhile.
  const row = page.getByRole("treeitem", { name: /^Tidy up, Waiting for you/ });
  await row.hover();
  await row.getByRole("button", { name: "Stop" }).click();
  await notice.waitFor({ state: "detached" });

  await editor.send("Try again");
  await transcript(chat).getByText("Done").waitFor();
  webhook.answer = (response) => response.writeHead(403).end();
  await setFocused(false);
  await editor.command("Notifications: Clear All Notifications");
  await page.locator(".part.statusbar").focus();
  ends.open();
  await chat.getByText("A notification was not delivered").waitFor();
  await page.getByText("Codex: 1 finished").waitFor();
  await page.locator(".activitybar .badge-content:visible", { hasText: "1" }).waitFor();
  expect(webhook.bodies().slice(1)).toEqual(["Codex has finished: Untitled thread"]);
  await composer(chat).click();
  await page.getByText("Codex: 1 finished").waitFor({ state: "hidden" });
  await setFocused(true);
  await inspectLook(editor, chat, "undelivered");

  await button(chat, "Check the Address…").click();
  await editor.pick("Remove the Address");
  await editor.notification("The notification address is removed").waitFor();
  await button(chat, "Dismiss").click();
  await chat.getByText("A notification was not delivered").waitFor({ state: "detached" });
});
