import { existsSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { expectCopies, news } from "../support/modelView";
import { button, chord, composer, dialog, turnsEnded } from "../support/panel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, page, chat;
const chips = (frame = chat) =>
  frame.locator(".composer .chip").evaluateAll((all) => all.map(({ title }) => title.split("\n")[0]));
const typed = () => composer(chat).inputValue();
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

async function mention(word, option) {
  await composer(chat).pressSequentially(word);
  await chat.getByRole("option", { name: option }).click();
}

async function send(text, turns = 1, frame = chat) {
  await composer(frame).press("Control+End");
  await page.keyboard.type(`${text}\n`);
  await turnsEnded(frame, turns);
  return news(model.last);
}

const cell = (source) => ({ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null });
const launch = { type: "node", request: "launch", name: "Run", program: "${workspaceFolder}/crash.js" };

beforeAll(async () => {
  editor = await openSharedEditor({
    folders: ["api", "web"],
    files: {
      "api/src/sum.js": "// HEAD\nfunction addAll(list) {\n  return list.BODY;\n}\n// TAIL\n",
      "api/huge.txt": "HUGE line\n".repeat(3000),
      "api/.env": "KEY=hush\n",
      "api/book.ipynb": JSON.stringify({ nbformat: 4, metadata: {}, cells: [cell("ONE"), cell("TWO")] }),
      "api/crash.js": [
        "function divide(count) {",
        '  const wide = "w".repeat(5000);',
        '  const lazy = { get value() { require("fs").writeFileSync(__dirname + "/ran", ""); } };',
        "  debugger;",
        '  throw new RangeError("No share of " + count);',
        "}",
        "divide(7);",
      ].join("\n"),
      "api/.vscode/launch.json": JSON.stringify({ configurations: [launch] }),
      "web/far.txt": "FAR\n",
    },
    settings: { "terminal.integrated.defaultProfile.linux": "bash", "debug.openDebug": "neverOpen" },
    prepare: ({ sandbox }) => symlinkSync(".env", path.join(sandbox.workspace, "api/link.txt")),
  });
  ({ model, page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("the selection goes once, a removed chip stays away, and some files never get one", async () => {
  await editor.openFile("sum.js");
  await expect.poll(chips).toEqual(["src/sum.js"]);
  await press("Control+Home", "ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+End");
  await expect.poll(chips).toEqual(["src/sum.js:2-4"]);
  await inspectLook(editor, chat, "editor-chip");
  expectCopies(await send("Simplify this"), { 'editor "src/sum.js:2-4"': 1, "list.BODY": 1, HEAD: 0 });
  expect(await chips()).toEqual([]);

  await editor.openFile("huge.txt");
  await press("Control+a");
  await button(chat, "Remove huge.txt:1-3000").click();
  expectCopies(await send("Unrelated", 2), { "huge.txt": 0 });

  for (const file of [".env", "link.txt", "far.txt"]) {
    await editor.openFile("huge.txt");
    await press("Control+End", "Control+Shift+Home", "Shift+ArrowDown");
    await expect.poll(chips).toEqual(["huge.txt:2-3000"]);
    await editor.openFile(file);
    await expect.poll(chips).toEqual([]);
  }
  await editor.openFile("huge.txt");
  await editor.command("Codex Threads: Show Log");
  await page.locator(".panel .view-lines").click();
  await chat.locator(".composer .chip", { hasText: "line numbers only" }).waitFor();
  expectCopies(await send("/plan Sort these", 3), { 'editor "huge.txt:2-3000"': 1, HUGE: 0 });
  expectCopies(model.last, { hush: 0, FAR: 0, "list.BODY": 1 });
});

test("a chat in a tab knows the cell or file that it covers, until the setting is off", async () => {
  await page.keyboard.press("Control+p");
  await page.locator(".quick-input-box input").fill("book.ipynb");
  await editor.pick("book.ipynb");
  await page.locator(".view-line", { hasText: "TWO" }).click();
  await press("Home", "Shift+End");
  await expect.poll(chips).toEqual(["book.ipynb#cell-2:1"]);
  await editor.command("Codex Threads: Open Thread in Editor Tab");
  const tab = await editor.chat("tab");
  await expect.poll(() => chips(tab)).toEqual(["book.ipynb#cell-2:1"]);
  expectCopies(await send("Explain", 1, tab), { '"book.ipynb#cell-2:1":': 1, TWO: 1 });

  await editor.openFile("sum.js");
  await press("Control+Home", "Shift+End");
  await page.locator(".tab", { hasText: "Explain" }).click();
  await expect.poll(() => chips(tab)).toEqual(["src/sum.js:1"]);
  editor.sandbox.write({ "api/src/sum.js": "// Rewritten\n" });
  await expect.poll(() => chips(tab)).toEqual(["src/sum.js"]);
  editor.configure({ "codexThreads.editorContext": false });
  await expect.poll(chips).toEqual([]);
});

test("a selection and a symbol are named at the caret, by the labels that the model sees", async () => {
  await editor.openFile("sum.js");
  await composer(chat).fill("Put above it");
  await composer(chat).evaluate((input) => input.setSelectionRange(3, 3));
  await page.locator(".view-line", { hasText: "TAIL" }).click();
  await press("Home", "Shift+End");
  await chat.locator(".composer .chip", { hasText: "sum.js:5" }).waitFor();
  await chord(page, "s");
  await expect.poll(typed).toBe("Put @src/sum.js:5 above it");
  await composer(chat).press("Control+End");
  // The language server may still be starting.
  await expect
    .poll(async () => {
      await composer(chat).fill("Put @src/sum.js:5 above ");
      await composer(chat).pressSequentially("@addAl");
      return chat.getByRole("option", { name: /^addAll/ }).click({ timeout: 3000 });
    })
    .toBe(undefined);
  await expect.poll(typed).toBe("Put @src/sum.js:5 above @src/sum.js#addAll:2-4 ");
  expectCopies(await send("please"), {
    'Attached selection "src/sum.js:5"': 1,
    'Attached selection "src/sum.js#addAll:2-4"': 1,
    "function addAll(list) {\n  return list.BODY;\n}\n": 1,
    TAIL: 1,
  });

  await composer(chat).fill("Put  first");
  await composer(chat).evaluate((input) => input.setSelectionRange(4, 4));
  await page.keyboard.type("@crash");
  await chat.getByRole("option", { name: /^crash.js/ }).click();
  await button(chat, "Remove crash.js").click();
  expect(await typed()).toBe("Put @crash.js first");
  await composer(chat).fill("");

  await mention("@selec", /^selection/);
  await expect.poll(typed).toBe("@src/sum.js:5 ");
  await page.keyboard.type("/si");
  await chat.getByRole("option", { name: /^\/side/ }).waitFor();
});

test("the terminal gives its last command or its selection, and the clipboard stays", async () => {
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.evaluate(() => navigator.clipboard.writeText("mine"));
  await mention("@terminal", /last command/);
  await chat.getByRole("alert").getByText("There is no terminal").waitFor();
  await button(chat, "Dismiss").click();
  expect(await typed()).toBe("");

  await editor.command("Terminal: Create New Terminal (In Active Workspace)");
  const screen = page.locator(".terminal-wrapper.active .xterm-screen");
  await page.locator(".terminal-command-decoration").first().waitFor();
  await page.keyboard.type("printf '10%%\\r\\e[31mRED%s\\e[0m\\n' WORD; (exit 3)\n");
  await page.locator(".terminal-command-decoration.error").waitFor();
  async function addToChat() {
    await screen.click({ button: "right" });
    await page.getByRole("menuitem", { name: "Add to Chat" }).hover();
    await press("Enter");
  }
  await addToChat();
  await expect.poll(typed).toBe("@terminal ");
  await mention("@term", /last command/);
  await expect.poll(typed).toBe("@terminal @terminal ");
  await mention("@term", /selected there/);
  await chat.getByRole("alert").getByText("Nothing is selected in the terminal").waitFor();
  await button(chat, "Dismiss").click();

  async function selectTheWord() {
    const row = await screen.getByText("REDWORD").boundingBox();
    await page.mouse.dblclick(row.x + 5, row.y + 5);
    await screen.locator(".xterm-selection div").first().waitFor({ state: "attached" });
  }
  await selectTheWord();
  await addToChat();
  await expect.poll(chips).toEqual(["terminal", "terminal-2"]);
  await inspectLook(editor, chat, "terminal-chips");
  expectCopies(await send("Why?"), { "(exit 3)\nREDWORD\n\nExit code: 3": 1, '">\nREDWORD\n</': 1 });
  expect(await clipboard()).toBe("mine");

  // The side bar has been resized since, and a terminal that is resized can lose its selection.
  await selectTheWord();
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await mention("@term", /selected there/);
  await dialog(editor).getByRole("button", { name: "Attach" }).click();
  await chat.locator(".composer .chip", { hasText: "REDWORD" }).waitFor();

  // The output of a command that still runs can only have been recorded as it came.
  await screen.click();
  await page.keyboard.type("sleep 0.2; printf '\\e[1mSERV%s\\n' ING; cat\n");
  await screen.getByText("SERVING").waitFor();
  await addToChat();
  await expect.poll(chips).toHaveLength(2);
  expectCopies(await send("And this?", 2), { "SERVING\n\nStill running.": 1 });
});

test("@debugger attaches a paused program's stack, variables and exception", async () => {
  await mention("@debugger", /^debugger/);
  await chat.getByRole("alert").getByText("The debugger is not paused").waitFor();
  await button(chat, "Dismiss").click();

  await editor.command("Debug: Start Debugging");
  await page.locator(".debug-top-stack-frame-line").waitFor();
  await editor.command("Run and Debug: Focus on Breakpoints View");
  await page.locator(".breakpoint", { hasText: "Uncaught Exceptions" }).getByRole("checkbox").click();
  await press("F5");
  await page.locator(".exception-widget").waitFor();
  chat = await editor.openChat();
  await mention("@debug", /^debugger/);
  await chat.locator(".composer .chip", { hasText: "Paused on exception" }).waitFor();
  const request = await send("Why?");
  expectCopies(request, {
    "RangeError: No share of 7": 1,
    "(crash.js:7)": 1,
    "count = 7": 1,
    ["w".repeat(300)]: 0,
  });
  expect(existsSync(path.join(editor.sandbox.workspace, "api/ran"))).toBe(false);
  await editor.command("Debug: Stop");
});
