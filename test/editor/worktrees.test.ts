import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { askGit, git, initRepository } from "../support/changes";
import { inspectLook, inspectWindow } from "../support/look.mjs";
import { button, composer, dialog, menuItem, turnsEnded } from "../support/panel.mjs";
import { writeFiles } from "../support/sandbox.mjs";
import { inputTexts, patch, run, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import * as typist from "../support/typist.mjs";
import { textIn, worktreesInGit } from "../support/worktrees";

const eight = "1\n2\n3\n4\n5\n6\n7\n8\n";
let editor, page, chat, workspace;

beforeAll(async () => {
  editor = await openSharedEditor({
    files: { "a.txt": eight, "b.txt": "b\n", ".gitignore": "ok\n", ".vscode/settings.json": "{}" },
    settings: {
      "editor.quickSuggestions": { other: "off" },
      "git.enabled": false,
      "codexThreads.saveBeforeTurn": "never",
    },
    prepare: ({ sandbox }) => initRepository(sandbox.workspace),
  });
  ({ page } = editor);
  ({ workspace } = editor.sandbox);
});
beforeEach(async () => {
  chat = await editor.reset();
  await editor.setSideBarWidth(400);
});

const edit = (name, from, to) => patch(`*** Update File: ${name}`, "@@", `-${from}`, `+${to}`);
const inEditor = () => typist.textIn(page.locator(".editor-instance"));
const worktreeMenu = () => chat.getByRole("button", { name: /^Worktree: / });
const quickPick = () => page.locator(".quick-input-widget");
const look = (name) => inspectLook(editor, chat, `worktree-${name}`);

async function fromMenu(label) {
  await worktreeMenu().click();
  await menuItem(chat, label).click();
}

/** The path of the thread's worktree, once that is on disk. */
async function shownWorktree() {
  await expect.poll(() => button(chat, "Open a terminal in the worktree").isEnabled()).toBe(true);
  return (await worktreeMenu().getAttribute("title")).split("\n")[1];
}

async function newWorktree() {
  await editor.command("Codex Threads: New Thread in Worktree");
  return shownWorktree();
}

async function firstTurn(text, ...replies) {
  editor.model.script(...replies, say("Done."));
  await editor.send(text);
  await turnsEnded(chat, 1);
}

async function typeInFirstLine(name, text) {
  await editor.openFile(name);
  await page.keyboard.press("Control+Home");
  await page.keyboard.type(text);
  await page.locator(".tab.active.dirty").waitFor();
}

test("a worktree's work is applied into an unsaved editor, undone by hunk and as a whole, and kept as a branch", async () => {
  await typeInFirstLine("a.txt", "mine ");
  await page.locator(".pane-header", { hasText: "Threads" }).hover();
  await editor.doubleClick(page.getByRole("button", { name: "New Thread in Worktree" }));
  const top = await shownWorktree();
  await editor.notification("lacks your unsaved edits in a.txt").waitFor();
  await chat.getByRole("heading", { name: "Work with Codex in a worktree" }).waitFor();
  await editor.command("Notifications: Clear All Notifications");
  await look("empty");
  await firstTurn(
    "Spell the numbers",
    edit("a.txt", "4", "four"),
    edit("a.txt", "8", "eight"),
    run("echo c > c.txt"),
  );
  await chat.getByText("2 files to apply").waitFor();
  await look("unapplied");
  expect([textIn(workspace, "a.txt"), worktreesInGit(workspace)]).toEqual([eight, [top]]);

  await editor.doubleClick(button(chat, "Apply"));
  await chat.getByText("Applied 2 files").waitFor();
  await expect.poll(inEditor).toBe("mine 1\n2\n3\nfour\n5\n6\n7\neight\n");
  await look("applied");
  await page.locator(".codelens-decoration a:visible", { hasText: "Undo" }).first().click();
  await expect.poll(inEditor).toBe("mine 1\n2\n3\n4\n5\n6\n7\neight\n");
  await button(chat, "Undo Apply").click();
  await expect.poll(inEditor).toBe(`mine ${eight}`);
  await chat.getByText("2 files to apply").waitFor();
  expect([textIn(workspace, "a.txt"), existsSync(path.join(workspace, "c.txt"))]).toEqual([eight, false]);

  await editor.command("Codex Threads: Create Branch…");
  const name = quickPick().locator("input[type=text]");
  await expect.poll(() => name.inputValue()).toBe("spell-the-numbers");
  await name.fill("main");
  await quickPick().getByText("There is a branch “main” already.").waitFor();
  editor.model.script(say("Spell them"));
  await name.fill("spelled");
  await quickPick().getByText("It keeps this worktree's commits").waitFor();
  await name.press("Enter");
  await chat.getByText("Commit 2 files to new branch spelled").waitFor();
  await expect.poll(() => chat.getByLabel("Commit message").inputValue()).toBe("Spell them");
  await button(chat, "Commit").click();
  await chat.getByText("Created the branch spelled.").waitFor();
  expect(askGit(workspace, "rev-parse", "spelled")).toBe(askGit(top, "rev-parse", "HEAD"));

  await button(chat, "Open a terminal in the worktree").click();
  await page.locator(".terminal-wrapper.active .xterm.focus").waitFor();
  await page.keyboard.type("echo here > where; exit\n");
  await expect.poll(() => existsSync(path.join(top, "where"))).toBe(true);
  await composer(chat).click();
  await chat.getByText("3 files to apply").waitFor();
  const [window] = await Promise.all([
    page.context().waitForEvent("page"),
    button(chat, "Open the worktree in a new window").click(),
  ]);
  await window.waitForURL((url) => url.searchParams.get("folder") === top, { waitUntil: "commit" });
  await window.close();
});

test("a conflict writes nothing until the user chooses, and Codex resolves it in the worktree", async () => {
  const top = await newWorktree();
  await firstTurn("Spell the first", edit("a.txt", "1", "one"), edit("b.txt", "b", "bee"));
  await typeInFirstLine("a.txt", "mine ");
  await button(chat, "Apply").click();
  await quickPick().getByText("Apply conflicts in a.txt, so nothing was changed").waitFor();
  await page.locator(".multiDiffEditor").getByText("=======").waitFor();
  await inspectWindow(editor, "worktree-conflict");
  expect([textIn(workspace, "a.txt"), textIn(workspace, "b.txt")]).toEqual([eight, "b\n"]);
  await editor.pick("Apply 1 Other File");
  await editor.notification("Applied 1 file. Left out: a.txt: the same lines have unsaved edits.").waitFor();
  expect(await page.locator(".tab", { hasText: "Apply Conflicts" }).count()).toBe(0);
  expect([textIn(workspace, "a.txt"), textIn(workspace, "b.txt")]).toEqual([eight, "bee\n"]);

  await chat.getByText("1 file to apply").waitFor();
  await button(chat, "Apply").click();
  editor.model.script(
    run("cp a.txt ok; sed -i '/^[<=>]/d; /^one/d; s/mine 1/mine one/' a.txt"),
    say("Merged."),
  );
  await editor.pick("Have Codex Resolve It");
  await dialog(editor).getByRole("button", { name: "Save and Resolve" }).click();
  await turnsEnded(chat, 2);
  expect(inputTexts(editor.model.last, "user").join("\n")).toContain('these files:\n\n- "a.txt"\n');
  expect(textIn(top, "ok")).toMatch(/^<{7} .*\none\n={7}\nmine 1\n>{7} .*\n2\n/);
  expect(textIn(workspace, "a.txt")).toBe(`mine ${eight}`);

  await button(chat, "Apply").click();
  await expect.poll(() => textIn(workspace, "a.txt")).toBe(eight.replace("1", "mine one"));
  await chat.locator(".transferred").getByRole("button", { name: "Review" }).click();
  await page.locator(".tab.active", { hasText: "a.txt" }).waitFor();

  editor.sandbox.write({ "b.txt": "newer\n" });
  await fromMenu("Update Worktree");
  await chat.getByText("Updated 1 file").waitFor();
  expect(textIn(top, "b.txt")).toBe("newer\n");
  await button(chat, "Undo Update").click();
  await expect.poll(() => textIn(top, "b.txt")).toBe("bee\n");
});

test("the switch loses nothing that is typed on a slow link, and the thread moves back with its changes", async () => {
  git(workspace, "switch -qc other", "rm -q b.txt", "commit -m two", "switch -q main");
  const message = "Typed while the thread moves from one place to the next";
  editor.link.delayMs = 100;
  await composer(chat).pressSequentially(message.slice(0, 6));
  await button(chat, "Worktree").click();
  await page.keyboard.type(message.slice(6), { delay: 40 });
  const first = await shownWorktree();
  expect(await composer(chat).inputValue()).toBe(message);
  editor.link.delayMs = 0;

  await button(chat, "the folder as it is").click();
  await editor.pick("other");
  await button(chat, "other").waitFor();
  const top = await shownWorktree();
  expect([existsSync(first), readdirSync(top).includes("b.txt")]).toEqual([false, false]);
  await button(chat, "Folder").click();
  await chat.getByRole("heading", { name: /^Work with Codex in (?!a worktree)/ }).waitFor();
  await look("folder");

  // Sent before the move is over, it still has to run in the worktree.
  editor.model.script(edit("a.txt", "2", "two"), say("Done."));
  await editor.link.hold(async () => {
    await button(chat, "Worktree").click();
    await page.keyboard.press("Enter");
  });
  await turnsEnded(chat, 1);
  expect(inputTexts(editor.model.last, "user").at(-1)).toBe(message);
  expect(textIn(workspace, "a.txt")).toBe(eight);

  await fromMenu("Move Thread to Folder");
  await worktreeMenu().waitFor({ state: "detached" });
  await chat.getByText("Moving the thread to the folder").waitFor({ state: "detached" });
  expect([textIn(workspace, "a.txt"), worktreesInGit(workspace)]).toEqual([eight.replace("2", "two"), []]);
  editor.sandbox.write({ "a.txt": eight.replace("2", "mine") });
  await editor.command("Codex Threads: Move Thread to Worktree");
  await editor.notification(/The thread stays in the folder.*a\.txt: /).waitFor();
  await chat.getByRole("log").getByText("Done.").waitFor();
});

test("without Git the switch says what is needed and sends nothing, and a failed making is retried", async () => {
  renameSync(path.join(workspace, ".git"), path.join(workspace, "away"));
  await composer(chat).fill("Only in a worktree");
  await editor.link.hold(async () => {
    await button(chat, "Worktree").click();
    await page.keyboard.press("Enter");
  });
  await chat.getByText("A worktree needs a Git repository.").waitFor();
  await expect.poll(() => composer(chat).inputValue()).toBe("Only in a worktree");

  renameSync(path.join(workspace, "away"), path.join(workspace, ".git"));
  git(
    workspace,
    "config filter.broken.smudge false",
    "config filter.broken.clean cat",
    "config filter.broken.required true",
  );
  editor.sandbox.write({ ".git/info/attributes": "a.txt filter=broken\n" });
  await button(chat, "Worktree").click();
  await chat.getByText("The worktree could not be made").waitFor();
  await look("failed");
  editor.sandbox.write({ ".git/info/attributes": "" });
  await button(chat, "Retry").click();
  expect([textIn(await shownWorktree(), "a.txt"), editor.model.requests]).toEqual([eight, []]);
  await composer(chat).fill("");
});

test("a workspace's setup is confirmed, stopped, retried after a reload, and a message waits for it", async () => {
  const command = "printf '\\033[32madded\\033[0m 3 packages\\n'; test -f ok || sleep 600 #\u202e";
  editor.sandbox.write({
    ".vscode/settings.json": JSON.stringify({
      "codexThreads.worktreeSetup": command,
      "window.title": "With setup",
    }),
  });
  await expect.poll(() => page.title()).toContain("With setup");
  const top = await newWorktree();
  await chat.getByText("U+202E").waitFor();
  await look("setup-asking");
  await button(chat, "Run").click();
  await chat.locator(".setup .ansi-green", { hasText: "added" }).waitFor();
  await look("setup-running");

  await editor.command("Developer: Reload Window");
  await page.waitForEvent("load");
  chat = await editor.chat();
  await chat.getByText("It had not finished when the window closed.").waitFor();
  await button(chat, "Retry").click();
  await editor.send("Go on.");
  await chat.getByText("Waiting for the setup").waitFor();
  await button(chat, "Stop the setup").click();
  await chat.getByText("It was stopped.").waitFor();
  await look("setup-failed");
  expect(editor.model.requests).toEqual([]);
  writeFiles(top, { ok: "" });
  await button(chat, "Retry").click();
  await turnsEnded(chat, 1);
});

test("a worktree is recreated, removed when idle or archived, and Delete says what would be lost", async () => {
  const top = await newWorktree();
  await firstTurn("Add the notes", run("echo kept > notes.txt"));
  await page.locator(".part.statusbar").click();
  rmSync(top, { recursive: true });
  await composer(chat).click();
  await button(chat, "Recreate").waitFor();
  await look("missing");
  await button(chat, "Recreate").click();
  await chat.getByText("1 file to apply").waitFor();

  await button(chat, "New thread").click();
  await worktreeMenu().waitFor({ state: "detached" });
  await editor.command("Codex Threads: Show Worktrees");
  await quickPick()
    .getByText(/worktrees?: [\d.]+ .B on disk/)
    .waitFor();
  const row = quickPick().locator(".monaco-list-row", { hasText: "Add the notes" });
  await row.hover();
  await editor.screenshot("worktree-overview");
  await row.getByRole("button", { name: /^Remove from Disk/ }).click();
  await row.getByText("removed, with its work saved").waitFor();
  expect(existsSync(top)).toBe(false);
  await row.click();
  await chat.getByText("1 file to apply").waitFor();
  expect(textIn(top, "notes.txt")).toBe("kept\n");

  await editor.command("Codex Threads: Delete Thread…");
  await dialog(editor)
    .getByText(/changes in 1 file that were not applied[^]*notes\.txt/)
    .waitFor();
  await editor.screenshot("worktree-delete");
  await dialog(editor).getByRole("button", { name: "Cancel" }).click();
  await editor.command("Codex Threads: Archive Thread");
  await editor.notification("worktree was removed. Its work is saved").waitFor();
  expect(existsSync(top)).toBe(false);
  await editor.command("Codex Threads: Show Worktrees");
  await row.getByText("removed, with its work saved").waitFor();
  await page.keyboard.press("Escape");
});

test("from a branch, conflicts take markers or one side's version, and Delete removes the worktree", async () => {
  git(workspace, "branch start");
  await editor.command("Codex Threads: New Thread in Worktree from Branch…");
  await editor.pick("start");
  const top = await shownWorktree();
  await firstTurn("Change both", edit("a.txt", "1", "one"), edit("b.txt", "b", "bee"));
  editor.sandbox.write({ "a.txt": eight.replace("1", "mine") });
  rmSync(path.join(workspace, "b.txt"));

  await fromMenu("Update Worktree");
  await quickPick().getByText("Update conflicts in a.txt, b.txt, so nothing was changed").waitFor();
  await page.keyboard.press("Escape");
  await fromMenu("Move Thread to Folder");
  await quickPick().getByText("Move conflicts in a.txt, b.txt, so nothing was changed").waitFor();
  await page.keyboard.press("Escape");
  await fromMenu("Apply Worktree Changes");
  await editor.pick("Take the Worktree's Version");
  await quickPick().getByText("Apply conflicts in a.txt, so nothing was changed").waitFor();
  await editor.pick("Apply with Conflict Markers");
  await editor.notification("Applied 2 files. There are conflict markers in a.txt.").waitFor();
  expect(textIn(workspace, "a.txt")).toMatch(/^<{7} .*\nmine\n={7}\none\n>{7} .*\n2\n/);
  expect(textIn(workspace, "b.txt")).toBe("bee\n");

  await editor.command("Codex Threads: Delete Thread…");
  await dialog(editor).getByRole("button", { name: "Delete" }).click();
  await expect.poll(() => existsSync(top)).toBe(false);
  expect(textIn(workspace, "b.txt")).toBe("bee\n");
});
