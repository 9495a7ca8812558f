import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { initRepository } from "../support/changes";
import { openEditor } from "../support/editor.mjs";
import { inspectLook, inspectWindow } from "../support/look.mjs";
import { button, codexServers, composer, dialog, newThread, turnsEnded } from "../support/panel.mjs";
import { checklist, gate, patch, run, runEscalated, say, waitFor } from "../support/scriptedModel.mjs";
import { edit } from "../support/undoChat";
import { textIn } from "../support/worktrees";

let editor;
async function open(options) {
  editor = await openEditor({
    settings: { "codexThreads.autoTitle": true },
    ...options,
  });
  onTestFinished(editor.close);
  return editor;
}

const tree = () => editor.page.locator(".part.sidebar").getByRole("tree", { name: "Threads" });
const line = (text) => tree().getByRole("treeitem").filter({ hasText: text });
const labels = () =>
  tree()
    .getByRole("treeitem")
    .evaluateAll((all) =>
      all
        .sort((a, b) => a.dataset.index - b.dataset.index)
        .map((each) => each.querySelector(".label-name").innerText.trim() || each.ariaLabel.trim()),
    );

/** Sooner than this after another, a click would count as the second of a double click. */
const pause = () => sleep(600);

async function press(text, action) {
  await pause();
  await line(text).hover();
  await line(text).getByRole("button", { name: action }).click();
}

async function pickInMenu(text, action) {
  await pause();
  await line(text).click({ button: "right" });
  // A menu ignores the mouse just after it opens.
  await editor.page.getByRole("menuitem", { name: action }).hover();
  await editor.page.keyboard.press("Enter");
}

async function begin(title, ...replies) {
  editor.model.title = say(title);
  editor.model.script(...replies);
  await editor.send("Please do as the script says");
  await line(title).waitFor();
}

async function makeRoomForList() {
  const { mouse } = editor.page;
  const { x, y } = await editor.page.locator(".pane-header", { hasText: "Threads" }).boundingBox();
  await mouse.move(x + 100, y);
  await mouse.down();
  await mouse.move(x + 100, y - 130, { steps: 3 });
  await mouse.up();
}

test("the view lists threads by what they need, acts on a row's own thread, and outlasts a reload", async () => {
  const { page } = await open();
  let chat = await editor.openChat();
  const heading = () => chat.getByRole("heading", { level: 1 }).innerText();
  await composer(chat).waitFor();
  const [ofChat, ofList] = await page
    .locator(".part.sidebar .pane")
    .evaluateAll((panes) => panes.map((pane) => pane.offsetHeight));
  expect(ofChat).toBeGreaterThan(3 * ofList);
  await editor.screenshot("list-empty");
  await makeRoomForList();

  await begin(
    "Add the login page",
    patch("*** Add File: login.txt", "+new", "*** Add File: style.txt", "+new"),
    run("sleep 600", { yield_time_ms: 250 }),
    say("Done"),
  );
  await turnsEnded(chat, 1);
  await newThread(chat);
  await begin("Install fake timers", runEscalated("npm install -D fake-timers"));
  await newThread(chat);
  await begin("Fix the flaky retry test", checklist(["Look", "Replace the timer"], 1), waitFor(gate()));
  await expect
    .poll(labels)
    .toEqual([
      ...["Waiting for you", "Install fake timers", "Run this command? npm install -D fake-timers"],
      ...["Running", "Fix the flaky retry test", "2 of 2: Replace the timer"],
      ...["Ready for review", "Add the login page", "sleep 600"],
    ]);
  await page.getByText("Codex: 1 waiting, 1 running").waitFor();
  await expect.poll(() => line("Fix the flaky").getAttribute("aria-selected")).toBe("true");
  const badge = () =>
    line("Add the login page")
      .locator(".monaco-icon-label")
      .evaluate((label) => getComputedStyle(label, "::after").content);
  await expect.poll(badge).toBe('"2"');
  await inspectWindow(editor, "list");

  await line("Install fake timers").click();
  await button(chat, "Approve").waitFor();
  await press("Fix the flaky", "Stop");
  await press("sleep 600", "Stop");
  await line("sleep 600").waitFor({ state: "detached" });
  await line("Recent").waitFor();
  await button(chat, "Decline").click();
  await turnsEnded(chat, 1);

  await pickInMenu("Add the login page", "Rename…");
  await page.locator(".quick-input-box input").fill("$(bug) [Login](command:x)");
  await page.keyboard.press("Enter");
  await line("[Login](command:x)").waitFor();
  await pickInMenu("Fix the flaky", "Delete…");
  await dialog(editor).getByText("Delete “Fix the flaky retry test”?").waitFor();
  await dialog(editor).getByRole("button", { name: "Delete" }).click();
  await line("Fix the flaky").waitFor({ state: "detached" });
  expect(await heading()).toBe("Install fake timers");
  await press("Install fake timers", "Archive");
  await expect.poll(labels).toEqual(["Ready for review", "$(bug) [Login](command:x)"]);

  // With the chat folded away, nothing has a reason to start Codex.
  await page.locator(".pane-header", { hasText: "Chat" }).click();
  await editor.command("Developer: Reload Window");
  await page.waitForEvent("load");
  await line("2 files to review").waitFor();
  await expect.poll(() => codexServers(editor)).toEqual([]);
  await line("[Login]").click();
  chat = await editor.chat();
  await expect.poll(heading).toBe("$(bug) [Login](command:x)");
});

test("beside an editing thread another goes on in a worktree, and is applied from its row", async () => {
  const { model, sandbox } = await open({
    folders: ["api", "web"],
    files: { "api/a.txt": "old\n", "api/b.txt": "old\n", "web/page.txt": "old\n" },
    prepare: ({ sandbox }) => initRepository(sandbox.workspace),
  });
  const change = (file) => patch(...edit(file, "old", "new"));
  const chat = await editor.openChat();
  await composer(chat).waitFor();
  await makeRoomForList();
  await begin("Speed up the search", change("a.txt"), waitFor(gate()));
  await line("1 file to review · api").waitFor();

  await newThread(chat);
  await composer(chat).fill("Something else");
  await button(chat, "Use a Worktree").waitFor();
  await begin("Tidy the config", change("b.txt"), waitFor(gate()));
  await expect.poll(() => model.requests.length).toBe(4);
  await inspectLook(editor, chat, "worktree-offer");
  await button(chat, "Continue in a Worktree").dblclick();
  await turnsEnded(chat, 2);
  expect([model.requests.length, textIn(sandbox.workspace, "api/b.txt")]).toEqual([5, "old\n"]);
  await line("worktree").waitFor();

  await editor.openFile("page.txt");
  await editor.command("Codex Threads: New Thread");
  await chat.getByRole("heading", { name: "Work with Codex in web" }).waitFor();
  await begin("Explain the page", say("It is old."));
  await expect.poll(() => line("Explain the page").innerText()).toContain("web");
  await line("1 file to apply").waitFor();
  await press("Tidy the config", "Apply Worktree Changes");
  await editor.notification("Applied 1 file from “Tidy the config”.").waitFor();
  expect(textIn(sandbox.workspace, "api/b.txt")).toBe("new\n");
  await editor.setSideBarWidth(400);
  await inspectWindow(editor, "list-worktree");
  await press("Tidy the config", "Review Changes");
  await editor.page.locator(".tab.active", { hasText: "b.txt" }).waitFor();
});
