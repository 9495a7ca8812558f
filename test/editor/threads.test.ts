import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { expectGone } from "../support/descendants";
import {
  button,
  chooseFrom,
  codexServers,
  composer,
  dialog,
  newThread,
  transcript,
  turnsEnded,
} from "../support/panel.mjs";
import { copiesOf, gate, patch, runEscalated, say, waitFor } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat, page;
const inApi = (name) => path.join(editor.sandbox.workspace, "api", name);
const title = (frame = chat) => frame.getByRole("heading", { level: 1 }).innerText();
const listed = (name) =>
  chat.getByRole("list", { name: "Threads" }).getByRole("listitem").filter({ hasText: name });
const change = (from, to) => patch("*** Update File: list.txt", "@@", `-${from}`, `+${to}`);

/** Sends each message in an empty thread, and waits for its turn to end. */
async function converse(...messages) {
  for (const [index, text] of messages.entries()) {
    await editor.send(text);
    await turnsEnded(chat, index + 1);
  }
}

async function startWebThread() {
  await editor.openFile("page.txt");
  await editor.command("Codex Threads: New Thread");
  await chat.getByRole("heading", { name: "Work with Codex in web" }).waitFor();
  await converse("Web thread");
}

async function switchFolder(from, to) {
  await button(chat, from).click();
  await editor.pick(`/${to}`);
  await button(chat, to).waitFor();
}

beforeAll(async () => {
  editor = await openSharedEditor({
    folders: ["api", "web"],
    files: {
      "api/list.txt": "one\ntwo\nthree\n",
      "web/page.txt": "page\n",
      "web/AGENTS.md": "Rule of web",
      "api/AGENTS.md": "Rule of api",
    },
    settings: { "codexThreads.access": "ask" },
  });
  ({ model, page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
  // A new thread stays in the folder of the last one.
  if ((await chat.locator(".pill.folder").innerText()) === "api") return;
  await switchFolder("web", "api");
  await editor.reset();
});

test("a whole turn with an approval works by keyboard, and is announced once", async () => {
  await chat.evaluate(() => {
    window.heard = [];
    const status = document.querySelector(".unseen[role=status]");
    new MutationObserver(() => window.heard.push(status.textContent)).observe(status, {
      childList: true,
      subtree: true,
      characterData: true,
    });
  });
  model.script(runEscalated("touch by-key # \u202egnp"), say(["All ", "done", "."], { pauseMs: 50 }));
  await page.keyboard.type("Keyboard thread");
  await page.keyboard.press("Enter");
  await chat.getByRole("region").getByText("U+202E").first().waitFor();
  while (!(await chat.evaluate(() => document.activeElement.textContent === "Approve"))) {
    await page.keyboard.press("Shift+Tab");
  }
  await page.keyboard.press("Enter");
  await turnsEnded(chat, 1);
  expect(existsSync(inApi("by-key"))).toBe(true);
  await expect
    .poll(() => chat.evaluate(() => window.heard))
    .toEqual([expect.stringMatching(/^Run this command\? touch by-key/), "Codex: All done."]);
  expect(await composer(chat).evaluate((input) => input === document.activeElement)).toBe(true);
});

test("a file change can be answered at its lines, on its diff, or by key with a reason, and the rest clear", async () => {
  const typing = gate();
  model.script([waitFor(typing), change("two", "2")], change("three", "3"), change("one", "1"));
  await editor.send("Number them");
  await editor.openFile("list.txt");
  typing.open();
  const lens = (name) => page.locator(".codelens-decoration a", { hasText: name }).first();
  await lens("Codex proposes").waitFor();
  expect(await page.locator(".tab.active").innerText()).not.toContain("proposed");
  await editor.screenshot("inline-approval");
  await lens("Approve").click();

  await chat.getByRole("region").getByText("+3", { exact: true }).waitFor();
  await button(chat, "Open the diff").click();
  await page.locator(".editor-actions").getByRole("button", { name: "Approve Request" }).click();

  await chat.getByRole("region").getByText("-one").waitFor();
  await editor.command("Codex Threads: Decline Request with a Reason…");
  await page.getByText("Tell Codex why you decline").waitFor();
  await page.keyboard.type("Keep the first");
  await page.keyboard.press("Enter");
  await turnsEnded(chat, 1);
  expect(readFileSync(inApi("list.txt"), "utf8")).toBe("one\n2\n3\n");
  expect(copiesOf(model.last, "Keep the first")).toBe(1);
  await expect.poll(() => page.locator(".tab", { hasText: "proposed" }).count()).toBe(0);
  await expect.poll(() => lens("Codex proposes").count()).toBe(0);
});

test("a thread out of sight calls for the user, keeps its draft and its card, and is marked unread", async () => {
  const [asks, ends] = [gate(), gate()];
  model.script([waitFor(asks), runEscalated("touch later")], [waitFor(ends), say("Finished")]);
  await editor.send("Background thread");
  await button(chat, "Stop").waitFor();
  await composer(chat).fill("Its own draft");
  await button(chat, "New thread").click();
  await expect.poll(() => composer(chat).inputValue()).toBe("");

  await editor.command("View: Show Explorer");
  asks.open();
  await page.getByText("Codex: 1 waiting").waitFor();
  await page.locator(".activitybar .badge-content:visible", { hasText: "1" }).waitFor();
  await editor
    .notification("Codex is waiting for you: Background thread")
    .getByRole("link", { name: "Show" })
    .click();
  chat = await editor.chat();
  await button(chat, "Approve").waitFor();
  expect(await composer(chat).inputValue()).toBe("Its own draft");
  await chooseFrom(chat, "More ways to refuse", "Give a reason");
  await page.keyboard.type("Half a thought");
  await button(chat, "New thread").click();
  await button(chat, "History, 1 for you").click();
  await listed("Background thread").getByRole("button").first().click();
  expect(await chat.getByLabel("Reason for declining").inputValue()).toBe("Half a thought");
  await expect.poll(() => composer(chat).evaluate((input) => input === document.activeElement)).toBe(true);
  await page.keyboard.press("Control+'");
  await page.keyboard.press("y");
  await expect.poll(() => existsSync(inApi("later"))).toBe(true);
  expect(await composer(chat).inputValue()).toBe("Its own draft");

  await button(chat, "New thread").click();
  await chat.getByRole("heading", { name: "New thread" }).waitFor();
  ends.open();
  await button(chat, "History, 1 for you").click();
  await listed("Background thread").getByRole("img", { name: "Unread" }).waitFor();
  await editor.screenshot("history");
});

test("history searches, renames, archives, restores and deletes", async () => {
  const act = async (name, action) => {
    await listed(name).hover();
    await listed(name).getByRole("button", { name: action, exact: true }).click();
  };
  for (const messages of [["Kept thread", "A needle"], ["Other thread"]]) {
    await converse(...messages);
    await newThread(chat);
  }
  await button(chat, "History").click();
  await listed("Other thread").waitFor();
  await chat.getByRole("textbox", { name: "Search threads" }).fill("A needle");
  await listed("Other thread").waitFor({ state: "detached" });
  await listed("Kept thread").waitFor();
  await chat.getByRole("textbox", { name: "Search threads" }).fill("");
  await act("Other thread", "Rename");
  await page.locator(".quick-input-box input").fill("Renamed");
  await page.keyboard.press("Enter");
  await act("Renamed", "Archive");
  await listed("Renamed").waitFor({ state: "detached" });
  await button(chat, "Show archived threads").click();
  await act("Renamed", "Restore");
  await listed("Renamed").waitFor({ state: "detached" });
  await button(chat, "Show archived threads").click();
  await act("Renamed", "Delete");
  await dialog(editor).getByRole("button", { name: "Delete" }).click();
  await listed("Renamed").waitFor({ state: "detached" });
  await listed("Kept thread").getByRole("button").first().click();
  await expect.poll(title).toBe("Kept thread");
});

test("editing an earlier message rewinds the conversation and the files", async () => {
  await converse("Hello");
  model.script(change("two", "2"));
  await editor.send("Number them");
  await button(chat, "Approve").click();
  await turnsEnded(chat, 2);
  expect(readFileSync(inApi("list.txt"), "utf8")).toBe("one\n2\nthree\n");
  await transcript(chat).getByText("Number them").hover();
  await button(chat, "Edit this message").last().click();
  await editor.pick("Conversation and files");
  await expect.poll(() => composer(chat).inputValue()).toBe("Number them");
  await expect.poll(() => chat.locator(".row-turn").count()).toBe(1);
  expect(readFileSync(inApi("list.txt"), "utf8")).toBe("one\ntwo\nthree\n");
});

test("the diff of a patch to several files leads through them", async () => {
  model.script(patch("*** Add File: a.txt", "+a", "*** Add File: b.txt", "+b"));
  await editor.send("Add two");
  await button(chat, "Open the diff").first().click();
  for (const tab of ["b.txt (proposed in “Add two”, 2 of 2)", "a.txt (proposed in “Add two”, 1 of 2)"]) {
    await page.locator(".editor-actions").getByRole("button", { name: "Next Proposed File" }).click();
    await page.locator(".tab.active", { hasText: tab }).waitFor();
  }
  await button(chat, "Decline").click();
  await turnsEnded(chat, 1);
  expect(existsSync(inApi("a.txt"))).toBe(false);
});

test("a half-written reason moves to the composer when its card goes away", async () => {
  model.script(runEscalated("true"));
  await editor.send("Once more");
  await chooseFrom(chat, "More ways to refuse", "Give a reason");
  await page.keyboard.type("Use the other one");
  await button(chat, "Stop").click();
  await expect.poll(() => composer(chat).inputValue()).toBe("Use the other one");
});

test("a new thread belongs to the active editor's folder", async () => {
  await startWebThread();
  expect(copiesOf(model.last, "Rule of web")).toBe(1);
});

test("a thread takes in another folder, and can be left for that folder's own", async () => {
  await startWebThread();
  await editor.command("Codex Threads: Add or Remove Folders in Thread…");
  await editor.pick("api");
  await page.getByRole("button", { name: "OK", exact: true }).click();
  await editor.send("Both");
  await turnsEnded(chat, 2);
  expect(copiesOf(model.last, "Rule of api")).toBe(1);
  await switchFolder("web", "api");
  await switchFolder("api", "web");
  await expect.poll(title).toBe("Web thread");
});

test("a new transport restarts an idle folder's Codex at once, and a busy one's only when asked", async () => {
  await startWebThread();
  const before = codexServers(editor);
  const survivors = () => codexServers(editor).filter((pid) => before.includes(pid));
  expect(before).toHaveLength(2);
  const reply = gate();
  model.script([waitFor(reply), say("Not interrupted.")]);
  await editor.send("Take your time");
  await expect.poll(() => copiesOf(model.last, "Take your time")).toBe(1);

  editor.configure({ "codexThreads.transport": "websocket" });
  const offer = editor.notification("In web, the new setting applies once Codex restarts");
  await offer.waitFor();
  await expect.poll(survivors).toHaveLength(1);
  reply.open();
  await transcript(chat).getByText("Not interrupted.").waitFor();
  await turnsEnded(chat, 2);
  await offer.getByRole("button", { name: "Restart Now" }).click();
  await expect.poll(survivors).toEqual([]);
  await expect.poll(() => codexServers(editor)).toHaveLength(2);
});

test("a thread in an editor tab survives a reload, and its folder takes its Codex along when it leaves the window", async () => {
  await startWebThread();
  await editor.command("Codex Threads: Open Thread in Editor Tab");
  await composer(await editor.chat("tab")).fill("Typed in the tab");
  await expect.poll(() => composer(chat).inputValue()).toBe("Typed in the tab");
  await button(chat, "New thread").click();
  await Promise.all([page.waitForEvent("load"), editor.command("Developer: Reload Window")]);

  const tab = await editor.chat("tab");
  await expect.poll(() => title(tab)).toBe("Web thread");
  await composer(tab).press("Enter");
  await turnsEnded(tab, 2);
  expect(copiesOf(model.last, "Typed in the tab")).toBe(1);

  const [server, ...others] = codexServers(editor);
  expect(others).toEqual([]);
  const workspaceFile = path.join(editor.sandbox.root, "test.code-workspace");
  const bothFolders = readFileSync(workspaceFile);
  onTestFinished(() => writeFileSync(workspaceFile, bothFolders));
  await editor.command("Workspaces: Remove Folder from Workspace...");
  await editor.pick("web");
  await expectGone([server]);
  await (await editor.chat("tab")).getByText("Work with Codex in api").waitFor();
});
