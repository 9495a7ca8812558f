import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { contributes } from "../../package.json";
import { git } from "../support/changes";
import { inspectLook } from "../support/look.mjs";
import { button, composer, dialog, transcript, turnsEnded } from "../support/panel.mjs";
import { callFunction, copiesOf, patch, run as shell, verdict } from "../support/scriptedModel.mjs";
import { bareServer } from "../support/server";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { until } from "../support/workbench.mjs";

let editor, model, chat, page;
const run = (title) => editor.command(`Codex Threads: ${title}`);
const activeTab = () => page.locator(".tab.active").last().innerText();
const onDisk = (name) => readFileSync(path.join(editor.sandbox.workspace, name), "utf8");

/** Runs something that starts a turn, and returns the request that the model got last. */
async function turnFrom(start) {
  const lastEnd = () => chat.evaluate(() => [...document.querySelectorAll(".row-turn")].at(-1)?.dataset.row);
  const before = await lastEnd();
  await start();
  await expect.poll(lastEnd).not.toBe(before);
  return model.last;
}

/** A key can be lost while the focus passes from an editor to the chat, so each step is repeated until it shows. */
async function sendFromEditor(text) {
  const holds = (value) => async () => (await composer(chat).inputValue()) === value;
  await until("the typed message", async () => {
    await composer(chat).click();
    await composer(chat).fill(text);
    return holds(text)();
  });
  await until("the sent message", async () => {
    await composer(chat).press("Enter");
    return until("an empty composer", holds(""), 5000);
  });
}

function fixTheSum() {
  model.script(
    patch("*** Update File: sum.js", "@@", "-const sum = (a, b) => a - b;", "+const sum = (a, b) => a + b;"),
  );
  return turnFrom(() => editor.send("Fix it"));
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: {
      "sum.js": "const sum = (a, b) => a - b;\n",
      "notes.txt": "A pinned fact\n",
      "shot.png": readFileSync("media/icon.png"),
    },
    prepare: ({ sandbox }) =>
      git(sandbox.workspace, "init -b trunk", "add .", "commit -m Start", "checkout -b work"),
  });
  ({ model, page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("Explain works with the chat closed, and a file can be added and pinned", async () => {
  await editor.command("View: Show Explorer");
  await editor.openFile("sum.js");
  await editor.command("Select All");
  await run("Explain");
  chat = await editor.chat();
  await turnsEnded(chat, 1);
  expect(copiesOf(model.last, "a - b")).toBe(1);

  await editor.openFile("notes.txt");
  await run("Pin File");
  await chat.getByRole("button", { name: /^notes.txt.*goes next turn/ }).click();
  await button(chat, "Unpin").waitFor();
  await editor.openFile("sum.js");
  await run("Add File to Chat");
  await button(chat, "Remove sum.js").waitFor();
  await run("Attach Image…");
  await editor.pick("shot.png");
  await button(chat, "Remove shot.png").waitFor();
  const request = await turnFrom(() => button(chat, "Send").click());
  expect(["A pinned fact", "a - b"].map((text) => copiesOf(request, text))).toEqual([1, 2]);
});

test("the last turn is undone and redone from the palette", async () => {
  await fixTheSum();
  for (const [title, sign] of [
    ["Undo Last Turn", "-"],
    ["Redo Turn", "+"],
    ["Undo Thread's Changes", "-"],
    ["Redo Thread's Changes", "+"],
  ]) {
    await run(title);
    await expect.poll(() => onDisk("sum.js")).toContain(`a ${sign} b`);
  }
});

test("Keep and Undo work on a file and on all", async () => {
  const edit = (...names) => {
    model.script(shell(`for name in ${names.join(" ")}; do echo more >> $name; done`));
    return turnFrom(() => sendFromEditor("Add to them"));
  };
  const keepLenses = () => page.locator(".codelens-decoration a:visible", { hasText: "Keep" }).count();
  await fixTheSum();
  await run("Keep All Changes");
  await edit("notes.txt", "sum.js");
  await editor.openFile("notes.txt");
  await run("Undo Changes in File");
  await expect.poll(() => onDisk("notes.txt")).toBe("A pinned fact\n");
  await run("Previous Change");
  await expect.poll(activeTab).toContain("sum.js");
  await expect.poll(keepLenses).toBe(1);
  await run("Keep Changes in File");
  // Until the review says that it is done, it may move the focus, and the next keys would miss the chat.
  await page.locator(".statusbar-item", { hasText: "All of these changes are reviewed" }).waitFor();
  await expect.poll(keepLenses).toBe(0);

  await edit("notes.txt", "sum.js");
  await expect.poll(keepLenses).toBe(1);
  await run("Undo All Unreviewed Changes");
  await dialog(editor).getByRole("button", { name: "Undo" }).click();
  await expect
    .poll(() => [onDisk("notes.txt"), onDisk("sum.js")])
    .toEqual(["A pinned fact\n", "const sum = (a, b) => a + b;\nmore\n"]);
});

const listRow = (hasText) => page.locator(".quick-input-list .monaco-list-row", { hasText });

test("Undo offers to stop a command, asks after a branch switch, and names what it could not restore", async () => {
  const notes = path.join(editor.sandbox.workspace, "notes.txt");
  git(editor.sandbox.workspace, "commit --allow-empty -m Ahead");
  model.script(shell("echo more >> notes.txt; sleep 300", { yield_time_ms: 400 }));
  await turnFrom(() => editor.send("Start it"));
  await run("Undo Last Turn");
  await dialog(editor).getByRole("button", { name: "Stop and Undo" }).click();
  await expect.poll(() => onDisk("notes.txt")).toBe("A pinned fact\n");
  await button(chat, "End this command").waitFor({ state: "detached" });

  chmodSync(notes, 0o444);
  await run("Redo Turn");
  await editor.notification("Not restored: notes.txt").waitFor();
  chmodSync(notes, 0o644);
  git(editor.sandbox.workspace, "checkout trunk");
  await run("Redo Turn");
  await listRow("HEAD has moved").getByRole("checkbox").click();
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect.poll(() => onDisk("notes.txt")).toBe("A pinned fact\nmore\n");
});

test("Undo asks before it takes back what was written while the user ran a command", async () => {
  await editor.command("Terminal: Create New Terminal");
  await page.locator(".terminal-command-decoration").first().waitFor();
  model.script(shell("until [ -e mine.txt ]; do sleep 0.1; done; sleep 1", { yield_time_ms: 60_000 }));
  await turnFrom(async () => {
    await editor.send("Wait for me");
    await transcript(chat).getByText("until [").waitFor();
    await page.locator(".terminal-wrapper.active").click();
    // The editor reports a command a moment after it has begun.
    await page.keyboard.type("sleep 3; echo mine > mine.txt; sleep 1\n");
  });
  await chat.locator(".row-turn").last().getByRole("button", { name: "Undo turn" }).click();
  await listRow("in the terminal").waitFor();
  await page.keyboard.press("Enter");
  await page.locator(".statusbar-item", { hasText: "Nothing to undo" }).waitFor();
  expect(onDisk("mine.txt")).toBe("mine\n");
});

test("reviews lead to their lines", async () => {
  editor.sandbox.write({ "notes.txt": "A pinned fact\nmore\n" });
  model.script(
    verdict("The fix is right.", [
      "[P2] No test for sum",
      "A wrong sign would go unnoticed.",
      path.join(editor.sandbox.workspace, "notes.txt"),
      2,
      2,
    ]),
  );
  await turnFrom(() => run("Review Uncommitted Changes"));
  await inspectLook(editor, chat, "review");
  await chat.getByRole("link", { name: "notes.txt:2" }).click();
  await expect.poll(activeTab).toContain("notes.txt");

  const request = await turnFrom(async () => {
    await run("Review Against a Branch…");
    await editor.pick("trunk");
  });
  expect(copiesOf(request, "against the base branch 'trunk'")).toBe(1);
});

test("a question that blocks nothing is answered as a message", async () => {
  model.script(
    callFunction("request_user_input_async", {
      questions: [{ title: "Which runner?", options: ["Vitest", "Jest"] }],
    }),
  );
  expect(copiesOf(await turnFrom(() => run("Write AGENTS.md")), "Write an AGENTS.md")).toBe(1);
  await chat.getByRole("radio", { name: "Jest" }).check();
  await inspectLook(editor, chat, "question");
  expect(copiesOf(await turnFrom(() => button(chat, "Answer").click()), "Which runner?\nJest")).toBe(1);
});

test("access, compact, export, fork and a fresh thread", async () => {
  for (const text of ["Explain this code.", "And the rest?"]) await turnFrom(() => editor.send(text));
  await run("Choose Access…");
  await editor.pick("Ask first");
  await button(chat, "Access: Ask first").waitFor();
  await turnFrom(() => run("Compact Thread"));
  await transcript(chat).getByText("Compacted the conversation").waitFor();
  await run("Export Thread to Markdown");
  await page.locator(".view-line", { hasText: "# Explain this code." }).first().waitFor();

  // Earlier rows load as the transcript scrolls.
  await expect
    .poll(async () => {
      await transcript(chat).evaluate((box) => box.scrollTo({ top: 0 }));
      return chat.locator(".row-user").first().innerText();
    })
    .toContain("Explain this code.");
  await chat.locator(".row-turn").first().hover();
  await button(chat, "Fork from here").first().click();
  await expect.poll(() => chat.locator(".row-turn").count()).toBe(1);
  await run("Continue in a Fresh Thread");
  await chat.locator(".composer .chip", { hasText: "Last 2 messages" }).waitFor();
  const request = await turnFrom(() => editor.send("Go on"));
  // The other two are the old thread's title, in the attachment's heading and on its wrapper.
  expect(
    ['"text":"Explain this code."', "Explain this code."].map((text) => copiesOf(request, text)),
  ).toEqual([1, 3]);
});

test("a thread that the CLI has is read-only until Retry finds it free", async () => {
  await turnFrom(() => editor.send("Shared with the CLI"));
  await run("Show Status");
  await editor.pick("Thread id");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toMatch(/^[\da-f-]{36}$/);
  const threadId = await page.evaluate(() => navigator.clipboard.readText());
  await run("Archive Thread");
  await chat.getByRole("heading", { name: "New thread" }).waitFor();
  await run("Show History");
  await button(chat, "Show archived threads").click();
  await chat.getByRole("button", { name: /^Shared with the CLI/ }).click();
  await chat.getByText("This thread is archived").waitFor();

  const cli = bareServer(editor.sandbox);
  const { connection } = await cli.connect();
  await connection.request("thread/unarchive", { threadId });
  await connection.request("thread/resume", { threadId, excludeTurns: true });
  await run("Retry Opening Thread");
  await chat.getByText("This thread is open elsewhere").waitFor();
  await composer(chat).fill("Waiting");
  await inspectLook(editor, chat, "elsewhere");
  expect(await button(chat, "Send").isDisabled()).toBe(true);
  await cli.stop();
  await button(chat, "Retry").click();
  await turnFrom(() => button(chat, "Send").click());

  await run("Delete Thread…");
  await dialog(editor).getByRole("button", { name: "Delete" }).click();
  await chat.getByRole("heading", { name: "New thread" }).waitFor();
});

test("the config, the memory, the log, the settings and the walkthrough open", async () => {
  for (const [title, tab] of [
    ["Open Codex Config", "config.toml"],
    ["Edit Memory", "memory.md"],
  ]) {
    await run(title);
    await expect.poll(activeTab).toContain(tab);
  }
  await run("Sign In");
  await button(chat, "Cancel").click();
  await composer(chat).waitFor();
  await editor.command("Welcome: Open Walkthrough...");
  await editor.pick("Codex Threads");
  await page.getByText("See what the thread knows").waitFor();
  await run("Show Log");
  await page.locator(".panel .view-line", { hasText: "0.177.3" }).first().waitFor();
  await run("Open Settings");
  await page
    .locator(".settings-editor")
    .getByText(`${Object.keys(contributes.configuration.properties).length} Settings Found`)
    .waitFor();
});
