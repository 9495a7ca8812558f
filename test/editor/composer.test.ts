import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { button, choose, chosenIn, composer, dialog, transcript, turnsEnded } from "../support/panel.mjs";
import { callFunction, copiesOf, gate, inputTexts, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat, keyboard;
const option = (name) => chat.getByRole("option", { name });
const chips = () => chat.locator(".composer .chip:not(.from-editor)").allInnerTexts();

beforeAll(async () => {
  editor = await openSharedEditor({
    files: {
      "src/retry policy.ts": "export const marker = 'file marker';\n",
      "broken.json": '{ "a": 1 "b": 2 }\n',
      ".env": "KEY=hush\n",
      ".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ships it\n---\nRun the blue script.",
    },
  });
  ({ model } = editor);
  ({ keyboard } = editor.page);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("@, $ and a pasted image reach the model, Shift+Enter makes a line, and Up recalls it", async () => {
  await composer(chat).pressSequentially("@rtpol");
  await option(/retry policy/).waitFor();
  await keyboard.press("Enter");
  await keyboard.type("$dep");
  await option(/deploy/).waitFor();
  await keyboard.press("Tab");
  await keyboard.type("first");
  await keyboard.press("Shift+Enter");
  await keyboard.type("second");
  const png = [...readFileSync(path.join(import.meta.dirname, "../../media/icon.png"))];
  await composer(chat).evaluate((input, bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.png"));
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, png);
  await expect.poll(chips).toEqual(["src/retry policy.ts", "pasted.png"]);

  await keyboard.press("Enter");
  await turnsEnded(chat, 1);
  expect(
    ["@src/retry policy.ts $deploy first\nsecond", "file marker", "blue script"].map((text) =>
      copiesOf(model.last, text),
    ),
  ).toEqual([1, 1, 1]);
  expect(JSON.stringify(model.last.input)).toContain("data:image/png");
  expect(await chips()).toEqual([]);

  await keyboard.press("ArrowUp");
  await expect
    .poll(() => composer(chat).inputValue())
    .toBe("@src/retry policy.ts $deploy first\nsecond @pasted.png ");
  await keyboard.press("ArrowDown");
  expect(await composer(chat).inputValue()).toBe("");
});

test("a dropped file that is excluded asks first, and its chip can be removed", async () => {
  await composer(chat).evaluate((input, uri) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.setData("text/uri-list", uri);
    input.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, `file://${editor.sandbox.workspace}/.env`);
  await dialog(editor).getByRole("button", { name: "Send It" }).click();
  await button(chat, "Remove .env").click();
  await expect.poll(chips).toEqual([]);
});

test("during a turn Enter queues, Ctrl+Enter steers, and keys of an IME do nothing", async () => {
  const rest = gate();
  // The panel shows a steer before Codex has it, so the turn goes on until the model has received it.
  function untilSteered() {
    if (inputTexts(model.last, "user").includes("Steer")) return say("Done");
    model.script(untilSteered);
    return run("true");
  }
  model.script([say(["Working on it", rest]), run("true")], untilSteered);
  await editor.send("One");
  await transcript(chat).getByText("Working on it").waitFor();

  await composer(chat).fill("にほん");
  for (const key of ["Enter", "Escape"]) {
    await composer(chat).dispatchEvent("keydown", { key, isComposing: true });
  }
  expect(await composer(chat).inputValue()).toBe("にほん");
  await keyboard.press("Enter");
  await chat.getByRole("list", { name: "Queue" }).getByRole("button", { name: "Edit" }).click();
  await chat.getByLabel("Waiting message").dispatchEvent("keydown", { key: "Escape", isComposing: true });
  await keyboard.type("!");
  await keyboard.press("Enter");
  await chat.getByRole("list", { name: "Queue" }).getByText("にほん!").waitFor();
  await composer(chat).fill("Steer");
  await keyboard.press("Control+Enter");
  await transcript(chat).getByText("Steer").waitFor();

  rest.open();
  await turnsEnded(chat, 2);
  expect(inputTexts(model.last, "user").slice(-3)).toEqual(["One", "Steer", "にほん!"]);
});

test("Escape stops a turn, and a message past the limit is refused with the draft kept", async () => {
  model.script(say(["Endless", gate()]));
  await editor.send("Go");
  await transcript(chat).getByText("Endless").waitFor();
  await keyboard.press("Escape");
  await transcript(chat).getByText("Stopped", { exact: true }).waitFor();

  await composer(chat).evaluate((input) => {
    input.value = "x".repeat(1_048_577);
    input.dispatchEvent(new Event("input"));
  });
  await keyboard.press("Enter");
  await chat.getByRole("alert").getByText("at most 1,048,576").waitFor();
  expect(await composer(chat).evaluate((input) => input.value.length)).toBe(1_048_577);
  await button(chat, "Dismiss").click();
});

test("the pickers set the next turn, and full access is confirmed and marked", async () => {
  await choose(chat, "Reasoning", "High");
  await choose(chat, "Access", "Full access");
  await dialog(editor).getByRole("button", { name: "Cancel" }).click();
  expect(await chosenIn(chat, "Access")).toBe("Auto");
  await choose(chat, "Access", "Full access");
  await dialog(editor).getByRole("button", { name: "Give Full Access" }).click();
  await chat.locator(".composer.full-access").waitFor();
  await editor.send("Go");
  await turnsEnded(chat, 1);
  expect(model.last.reasoning.effort).toBe("high");
  expect(copiesOf(model.last, "`danger-full-access`")).toBe(1);
  await button(chat, "New thread").click();
  await chat.locator(".composer:not(.full-access)").waitFor();
  expect(await chosenIn(chat, "Reasoning")).toBe("High effort");
});

test("/plan plans, Implement this plan leaves plan mode, and /remember is synced", async () => {
  model.script(say("<proposed_plan>\n1. Paint it\n</proposed_plan>"));
  await editor.send("/remember Use pnpm here");
  await editor.notification("will remember").waitFor();
  await editor.send("/plan Paint the shed");
  await button(chat, "Implement this plan").click();
  await turnsEnded(chat, 2);
  expect(await button(chat, "Plan mode").count()).toBe(0);
  expect(
    ["Paint the shed", "Implement this plan.", "Use pnpm here", "/plan Paint"].map((text) =>
      copiesOf(model.last, text),
    ),
  ).toEqual([1, 1, 1, 0]);
});

async function openList(command, entry) {
  await editor.openFile("broken.json");
  await composer(chat).click();
  await composer(chat).pressSequentially(command);
  await option(command).waitFor();
  await keyboard.press("Enter");
  await editor.page.locator(".quick-input-list").getByText(entry).first().waitFor();
}
const isTypedIn = () => composer(chat).evaluate((input) => input.matches(":focus") && document.hasFocus());

test.each([
  ["/status", "0.177.3"],
  ["/skills", "deploy"],
  ["/mcp", "config.toml"],
  ["/model", "most capable"],
])("%s opens its list, and then typing goes on in the chat and not in a file", async (command, entry) => {
  await openList(command, entry);
  await keyboard.press("Escape");
  await expect.poll(isTypedIn).toBe(true);
  expect(await composer(chat).inputValue()).toBe("");
});

test("the focus comes back also when VS Code fails to pass it on to the page", async () => {
  const missOnce = () => {
    const { focus } = window;
    window.focus = () => (window.missed = window.focus = focus);
  };
  await openList("/model", "GPT");
  await chat.evaluate(missOnce);
  await keyboard.press("Escape");
  await expect.poll(isTypedIn).toBe(true);
  expect(await chat.evaluate(() => "missed" in window)).toBe(true);
});

test("the focus does not come back over the list of a command that was run meanwhile", async () => {
  await openList("/model", "GPT");
  await keyboard.press("F9");
  const list = editor.page.locator(".quick-input-widget");
  await list.getByText("0.177.3").first().waitFor();
  await keyboard.type("still here", { delay: 60 });
  expect(await list.locator("input[type=text]").inputValue()).toBe("still here");
  expect(await composer(chat).inputValue()).toBe("");
  await keyboard.press("Escape");
});

test("Escape in a search that found nothing does not stop the turn, and a long message is folded", async () => {
  const rest = gate();
  model.script(say(["At first", rest, ", and at last"]));
  await editor.send(Array.from({ length: 40 }, (_, index) => `Line ${index}`).join("\n"));
  await transcript(chat).getByText("At first").waitFor();
  expect(await chat.locator(".user").innerText()).not.toContain("Line 39");
  await button(chat, "Show all").click();
  expect(await chat.locator(".user").innerText()).toContain("Line 39");

  await composer(chat).pressSequentially("@zzzz");
  await keyboard.press("Escape");
  await keyboard.type(" more");
  rest.open();
  await transcript(chat).getByText("At first, and at last").waitFor();
});

test("Tab only completes a command, and text after one that takes none is kept", async () => {
  await composer(chat).pressSequentially("/comp");
  await option("/compact").waitFor();
  await keyboard.press("Tab");
  await keyboard.type("the notes");
  await keyboard.press("Enter");
  await chat.getByRole("alert").getByText("/compact takes no text").waitFor();
  expect(await composer(chat).inputValue()).toBe("/compact the notes");
  await button(chat, "Dismiss").click();
});

test("Enter goes through Codex's questions before it answers, and Ctrl+F finds", async () => {
  const options = [{ label: "Either", description: "No preference" }];
  const questions = ["Colour?", "Size?"].map((question) => ({
    id: question,
    header: "Paint",
    question,
    options,
  }));
  model.script(callFunction("request_user_input", { questions }));
  await editor.openFile("broken.json");
  await editor.send("/plan Ask me");
  await chat.getByRole("textbox", { name: /^Colour/ }).fill("Green");
  for (const key of ["Enter", "Space"]) await keyboard.press(key);
  await button(chat, "Answer").click();
  await transcript(chat)
    .getByText(/Colour\? — Green\s+Size\? — Either/)
    .waitFor();
  await turnsEnded(chat, 1);

  await keyboard.press("Control+f");
  await chat.getByLabel("Find in thread").waitFor();
  expect(await editor.page.locator(".find-widget.visible").count()).toBe(0);
});

test("the selection and a diagnostic go from the editor to the model", async () => {
  await editor.openFile("broken.json");
  await editor.page.locator(".squiggly-error").first().waitFor();
  await keyboard.press("F8");
  await keyboard.press("Escape");
  await keyboard.press("Control+.");
  await editor.page.locator(".action-widget").getByText("Fix with Codex").waitFor();
  await keyboard.press("Enter");
  await turnsEnded(chat, 1);
  expect(["Line 1: Expected comma", '{ "a": 1 "b": 2 }'].map((text) => copiesOf(model.last, text))).toEqual([
    1, 1,
  ]);

  await editor.openFile("src/retry policy.ts");
  await editor.page.locator(".view-line", { hasText: "marker" }).click();
  await keyboard.press("Control+a");
  await editor.page.getByText(/\(\d+ selected\)/).waitFor();
  await keyboard.press("Control+'");
  await keyboard.press("s");
  await expect.poll(chips).toEqual(["src/retry policy.ts:1"]);
});
