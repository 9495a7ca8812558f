import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, choose, composer, newThread, transcript, turnsEnded } from "../support/panel.mjs";
import { canManageCodex, managedCodex } from "../support/sandbox.mjs";
import { copiesOf, gate, inputTexts, patch, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat, page;
const picker = (name) => chat.getByRole("combobox", { name });
const offeredBy = (name) => picker(name).locator("vscode-option").allTextContents();
const chosenIn = (name) => picker(name).getAttribute("current-value");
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
  await picker("Model").and(chat.locator("[current-value=house-model]")).waitFor();
});
beforeEach(async () => {
  chat = await editor.reset();
  // A folder keeps its last model, and scripted tool calls are those of a listed one.
  await expect.poll(listedModel).toBeDefined();
  await choose(chat, "Model", await listedModel());
  await picker("Effort").waitFor();
});
afterAll(() => editor?.close());

test("a model's id can be typed, and the config's model can be chosen again", async () => {
  await choose(chat, "Model", "Other…");
  await page.getByPlaceholder("Pick a model, or type its id").fill("vendor/a-model-with-a-long-name:70b");
  await page.locator(".quick-input-list").getByText("Use this id").waitFor();
  await editor.screenshot("other-model");
  await page.keyboard.press("Enter");
  await expect.poll(() => chosenIn("Model")).toBe("vendor/a-model-with-a-long-name:70b");
  await editor.send("One");
  await turnsEnded(chat, 1);
  expect(model.last.model).toBe("vendor/a-model-with-a-long-name:70b");

  await inspectLook(editor, chat, "models", { open: picker("Model") });
  await choose(chat, "Model", "house-model");
  await editor.send("Two");
  await turnsEnded(chat, 2);
  expect(model.last.model).toBe("house-model");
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
  const chips = () => chat.locator(".composer .chip").allInnerTexts();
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
  await expect.poll(() => chosenIn("Access")).toBe("profile:no-secrets");
  await inspectLook(editor, chat, "access", { open: picker("Access") });
  model.script(run("cat .env pair.txt"));
  await editor.send("Read them");
  await turnsEnded(chat, 1);
  expect(["TOP-SECRET", "left right"].map((text) => copiesOf(model.last, text))).toEqual([0, 1]);
});

test.runIf(canManageCodex())("under a policy, only what it allows is offered", async () => {
  await choose(chat, "Access", "Workspace");
  const codexPath = managedCodex(editor.sandbox, 'allowed_sandbox_modes = ["read-only"]');
  editor.configure({ "codexThreads.codexPath": codexPath });
  await expect.poll(() => offeredBy("Access")).toEqual(["Workspace (not allowed)", "Auto", "Ask first"]);
  await editor.send("Go");
  await queue().getByText("“Workspace” is not available").waitFor();
  await inspectLook(editor, chat, "ruled-out");
  await choose(chat, "Access", "Ask first");
  await button(chat, "Try again").click();
  await turnsEnded(chat, 1);
  expect(await offeredBy("Access")).toEqual(["Auto", "Ask first"]);
});
