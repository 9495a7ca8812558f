import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import {
  button,
  choose,
  chooseFrom,
  chosenIn,
  composer,
  newThread,
  picker,
  transcript,
  turnsEnded,
} from "../support/panel.mjs";
import { canManageCodex, managedCodex } from "../support/sandbox.mjs";
import { copiesOf, gate, inputTexts, patch, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat, page;
const offeredBy = async (name) => {
  await picker(chat, name).click();
  const items = chat.getByRole("menuitemradio").locator(".menu-label");
  await items.first().waitFor();
  const labels = await items.allInnerTexts();
  await page.keyboard.press("Escape");
  return labels;
};
const listedModel = async () => (await offeredBy("Model")).find((label) => label.startsWith("GPT"));
const queue = () => chat.getByRole("list", { name: "Queue" });
const queued = () => queue().getByRole("listitem").allInnerTexts();

/** Starts a turn that lasts until the result is called, and queues these messages behind it. */
async function queueUp(...messages) {
  const rest = gate();
  model.script(say(["Under way", rest]));
  await editor.send("Start");
  await transcript(chat).getByText("Under way").waitFor();
  for (const text of messages) await editor.send(text);
  await expect.poll(queued).toEqual(messages);
  return rest.open;
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { "pair.txt": "left right\n", ".env": "TOP-SECRET" },
    config: 'model = "house-model"\ndefault_permissions = ":workspace"',
    tables: `[permissions.no-secrets]
extends = ":workspace"
description = "Keeps $(env) files shut"
filesystem.":workspace_roots" = { ".env" = "deny" }`,
  });
  ({ model, page } = editor);
  chat = await editor.reset();
  // Until a model is chosen, which no reset takes back, it is the config's.
  await button(chat, "Model: house-model").waitFor();
});
beforeEach(async () => {
  chat = await editor.reset();
  // A folder keeps its last model, and scripted tool calls are those of a listed one.
  await expect.poll(listedModel).toBeDefined();
  await choose(chat, "Model", await listedModel());
  await picker(chat, "Reasoning").waitFor();
});
afterAll(() => editor?.discard());

test("a model's id can be typed, and the config's model can be chosen again", async () => {
  await choose(chat, "Model", "Other…");
  await page.getByPlaceholder("Pick a model, or type its id").fill("vendor/a-model-with-a-long-name:70b");
  await page.locator(".quick-input-list").getByText("Use this id").waitFor();
  await editor.screenshot("other-model");
  await page.keyboard.press("Enter");
  await expect.poll(() => chosenIn(chat, "Model")).toBe("vendor/a-model-with-a-long-name:70b");
  await editor.send("One");
  await turnsEnded(chat, 1);
  expect(model.last.model).toBe("vendor/a-model-with-a-long-name:70b");

  await inspectLook(editor, chat, "models", { open: picker(chat, "Model") });
  await choose(chat, "Model", "house-model");
  await editor.send("Two");
  await turnsEnded(chat, 2);
  expect(model.last.model).toBe("house-model");
});

test("the toolbar keeps to one row, and its menus set Fast, the modes and a model's successor", async () => {
  await editor.setSideBarWidth(260);
  await choose(chat, "Model", "GPT-5.6-Terra");
  await button(chat, "Switch to GPT-6-Sol").waitFor();
  await picker(chat, "Reasoning").press("ArrowUp");
  await chat.getByRole("menuitemradio", { name: /^Low.*lighter reasoning/ }).waitFor();
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  await expect.poll(() => chosenIn(chat, "Reasoning")).toMatch(/ effort, Fast$/);
  for (const mode of ["Plan mode", "Lean prompt"]) await chooseFrom(chat, "Attachments and modes", mode);
  const rest = gate();
  model.script(say(["Under way", rest]));
  await editor.send("Go");
  await transcript(chat).getByText("Under way").waitFor();
  expect(model.last).toMatchObject({ model: "gpt-5.6-terra", service_tier: "priority" });
  expect(copiesOf(model.last, "in their VS Code workspace")).toBe(1);

  await chooseFrom(chat, "Attachments and modes", "File or folder");
  await page.keyboard.type("pair");
  await chat.getByRole("option", { name: /^pair\.txt/ }).click();
  await inspectLook(editor, chat, "toolbar-crowded");
  const [add, send] = await Promise.all(
    ["Attachments and modes", "Send"].map((name) => button(chat, name).boundingBox()),
  );
  expect(send.y).toBeLessThan(add.y + add.height / 2);
  rest.open();
  await button(chat, "Plan mode").click();
  await button(chat, "Switch to GPT-6-Sol").click();
  await button(chat, "Model: GPT-6-Sol").waitFor();
  expect(await chat.locator(".upgrade, .modes").count()).toBe(0);
});

test("suggestions that scroll in a short panel can be reached by keyboard", async () => {
  const size = page.viewportSize();
  onTestFinished(() => page.setViewportSize(size));
  await page.setViewportSize({ ...size, height: 320 });
  await composer(chat).pressSequentially("/");
  const list = chat.getByRole("listbox", { name: "Suggestions" });
  expect(
    await list.evaluate((box) => box.scrollHeight > box.clientHeight && box.getBoundingClientRect().top >= 0),
  ).toBe(true);
  await inspectLook(editor, chat, "suggestions-short");
  await composer(chat).press("Shift+Tab");
  await list.and(chat.locator(":focus")).waitFor();
  await page.keyboard.press("Escape");
  await composer(chat).and(chat.locator(":focus")).waitFor();
  expect([await list.count(), await composer(chat).inputValue()]).toEqual([0, "/"]);
});

test("a queued message is edited in its place, apart from the draft", async () => {
  const endTurn = await queueUp("First", "Second");
  await composer(chat).fill("A draft");
  await queue().getByRole("button", { name: "Edit" }).first().click();
  await chat.getByLabel("Waiting message").waitFor();
  await page.keyboard.type(" or not");
  await page.keyboard.press("Escape");
  await expect.poll(queued).toEqual(["First", "Second"]);

  await queue().getByRole("button", { name: "Edit" }).first().click();
  await chat.getByLabel("Waiting message").waitFor();
  await page.keyboard.type(", edited");
  await inspectLook(editor, chat, "queue-editor");
  endTurn();
  await turnsEnded(chat, 1);
  await button(chat, "Save").click();
  await turnsEnded(chat, 3);
  expect(inputTexts(model.last, "user").slice(-3)).toEqual(["Start", "First, edited", "Second"]);
  expect(await composer(chat).inputValue()).toBe("A draft");
});

test.each([
  ["Send queue", ["Start", "First", "Second"]],
  ["Continue", ["Start", "Continue.", "First", "Second"]],
])("the queue outlasts a reload, and goes once on a double click of %s", async (label, expected) => {
  await queueUp("First", "Second");
  await editor.reload();
  chat = await editor.openChat();
  await button(chat, "Send queue").waitFor();
  await button(chat, "Continue").waitFor();
  expect([await queued(), model.requests.length]).toEqual([["First", "Second"], 1]);
  await inspectLook(editor, chat, "queue-paused");

  await editor.doubleClick(button(chat, label));
  await turnsEnded(chat, expected.length);
  expect(inputTexts(model.last, "user").filter((text) => !text.startsWith("<"))).toEqual(expected);
  expect(await chat.evaluate(() => String(getSelection()))).toBe("");
});

test("Open Chat focuses the composer, even with text selected in the panel", async () => {
  await chat.getByRole("heading", { name: /^Work with Codex/ }).dblclick({ position: { x: 60, y: 10 } });
  expect(await chat.evaluate(() => getSelection().type)).toBe("Range");
  await page.locator(".part.statusbar").focus();
  await editor.openChat();
  await expect.poll(() => composer(chat).evaluate((input) => input.matches(":focus"))).toBe(true);
});

test("a double click discards one queued message", async () => {
  const endTurn = await queueUp("Kept", "Dropped");
  await editor.doubleClick(button(chat, "Discard").last());
  endTurn();
  await turnsEnded(chat, 2);
  expect(inputTexts(model.last, "user").slice(-2)).toEqual(["Start", "Kept"]);
});

test("a double click undoes a turn once and forks once, and so does a fork asked for twice", async () => {
  const onDisk = () => readFileSync(path.join(editor.sandbox.workspace, "pair.txt"), "utf8");
  model.script(patch("*** Update File: pair.txt", "@@", "-left right", "+changed"));
  await editor.send("Twice");
  await turnsEnded(chat, 1);
  await editor.doubleClick(button(chat, "Undo turn"));
  await button(chat, "Redo turn").waitFor();

  await chat.locator(".row-turn").hover();
  await editor.doubleClick(button(chat, "Fork from here"));
  await chat.getByRole("heading", { name: "Twice (fork)" }).waitFor();
  await editor.send("Only in the first fork");
  await turnsEnded(chat, 2);
  await button(chat, "Fork from here")
    .first()
    .evaluate((fork) => [fork.click(), fork.click()]);
  await expect.poll(() => chat.locator(".row-turn").count()).toBe(1);
  await editor.send("Only in the second");
  await turnsEnded(chat, 2);

  await button(chat, "History").click();
  const forks = chat.getByRole("list", { name: "Threads" }).getByText("Twice (fork)");
  await forks.first().waitFor();
  expect([await forks.count(), onDisk()]).toEqual([2, "left right\n"]);
  await button(chat, "Back to the chat").click();
});

test("a mistyped command asks before it goes to the model", async () => {
  await editor.send("/reveiw");
  await button(chat, "Run /review").waitFor();
  await inspectLook(editor, chat, "mistyped");
  await composer(chat).press("Enter");
  await composer(chat).fill("/stauts");
  await composer(chat).press("Enter");
  await button(chat, "Run /status").click();
  await page.locator(".quick-input-title", { hasText: "Status" }).waitFor();
  await page.keyboard.press("Escape");

  await editor.send("/reveiw");
  await button(chat, "Send as a Message").click();
  await turnsEnded(chat, 1);
  expect(model.requests.map((request) => inputTexts(request, "user").at(-1))).toEqual(["/reveiw"]);
});

test("an error stays with its thread", async () => {
  const error = chat.getByRole("alert").getByText("/compact takes no text");
  await editor.send("Has an error");
  await turnsEnded(chat, 1);
  await editor.send("/compact this");
  await error.waitFor();
  await newThread(chat);
  expect(await error.count()).toBe(0);
  await button(chat, "History").click();
  await chat.getByRole("button", { name: /^Has an error/ }).click();
  await error.waitFor();
});

test("two selections on one line both reach the model", async () => {
  const chips = () => chat.locator(".composer .chip:not(.from-editor)").allInnerTexts();
  for (const [index, keys] of [
    ["Control+Home", "Control+Shift+ArrowRight"],
    ["End", "Control+Shift+ArrowLeft"],
  ].entries()) {
    await editor.openFile("pair.txt");
    for (const key of keys) await page.keyboard.press(key);
    await page.getByText(`(${4 + index} selected)`).waitFor();
    await editor.command("Codex Threads: Add Selection to Chat");
    await expect.poll(chips).toHaveLength(index + 1);
  }
  expect(await chips()).toEqual(["pair.txt:1", "pair.txt:1:6"]);
  await editor.send("Compare");
  await turnsEnded(chat, 1);
  expect(inputTexts(model.last, "user").at(-1)).toMatch(/\nleft\n.*\nright\n/s);
});

test("a named profile is offered, and holds once it is chosen", async () => {
  await expect
    .poll(() => offeredBy("Access"))
    .toEqual(["Auto", "Ask first", "Workspace", "Full access", "no-secrets"]);
  await editor.command("Codex Threads: Choose Access…");
  await page
    .locator(".quick-input-list")
    .getByText(/Keeps \$.?\(env\) files shut/)
    .waitFor();
  await editor.screenshot("access-list");
  await editor.pick("no-secrets");
  await expect.poll(() => chosenIn(chat, "Access")).toBe("no-secrets");
  await inspectLook(editor, chat, "access", { open: picker(chat, "Access") });
  model.script(run("cat .env pair.txt"));
  await editor.send("Read them");
  await turnsEnded(chat, 1);
  expect(["TOP-SECRET", "left right"].map((text) => copiesOf(model.last, text))).toEqual([0, 1]);
});

test.runIf(canManageCodex())("under a policy, only what it allows is offered", async () => {
  await choose(chat, "Access", "Workspace");
  const codexPath = managedCodex(editor.sandbox, 'allowed_sandbox_modes = ["read-only"]');
  editor.configure({ "codexThreads.codexPath": codexPath });
  await button(chat, "Access: Workspace (not allowed)").waitFor();
  expect(await offeredBy("Access")).toEqual(["Workspace", "Auto", "Ask first"]);
  await editor.send("Go");
  await queue().getByText("“Workspace” is not available").waitFor();
  await inspectLook(editor, chat, "ruled-out");
  await choose(chat, "Access", "Ask first");
  await button(chat, "Try again").click();
  await turnsEnded(chat, 1);
  expect(await offeredBy("Access")).toEqual(["Auto", "Ask first"]);
});
