import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, chooseFrom, composer, menuItem, newThread, turnsEnded } from "../support/panel.mjs";
import { code, gate, patch, runEscalated, waitFor } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat, page;
const inWorkspace = (name) => path.join(editor.sandbox.workspace, name);
const onDisk = (name) => readFileSync(inWorkspace(name), "utf8");
const change = (name, from, to) => patch(`*** Update File: ${name}`, "@@", `-${from}`, `+${to}`);
const diffTab = (text) => page.locator(".tab.active", { hasText: text });
const titleButton = (name) => page.locator(".editor-actions").getByRole("button", { name });
const lens = (name) => page.locator(".codelens-decoration a:visible", { hasText: name }).first();

/** The rows of the quick pick with this title. */
async function offered(title) {
  await page.locator(".quick-input-title", { hasText: title }).waitFor();
  const rows = page.locator(".quick-input-list .monaco-list-row");
  await rows.first().waitFor();
  return (await rows.allInnerTexts()).map((row) => row.replaceAll("\u200b", ""));
}

async function chord(key) {
  await page.keyboard.press("Control+'");
  await page.keyboard.press(key);
}

/** Leaves the diff of a patch in front, and its thread waiting. Call it in an empty thread. */
async function propose(title, name) {
  model.script(change(name, "old", "new"));
  await editor.send(title);
  await button(chat, "Open the diff").click();
  await diffTab(`${name} (proposed in “${title}”)`).waitFor();
}

beforeAll(async () => {
  editor = await openSharedEditor({
    files: Object.fromEntries([..."abcd"].map((name) => [`${name}.txt`, "old\n"])),
    settings: { "codexThreads.access": "ask", "workbench.editor.enablePreview": false },
  });
  ({ model, page } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

test("beside another thread's diff, the palette and the key both ask which request is meant", async () => {
  await propose("First", "a.txt");
  await newThread(chat);
  await editor.command("Codex Threads: Approve Request");
  expect(await offered("Approve which request?")).toEqual([expect.stringMatching(/^First.*a\.txt$/s)]);
  await page.keyboard.press("Escape");

  model.script(runEscalated("touch $(echo ran)"));
  await editor.send("Second");
  await button(chat, "Approve").waitFor();
  expect(await chat.locator(".request kbd").count()).toBe(0);
  const both = [expect.stringMatching(/^Second.*touch \$\(echo ran\)/s), expect.stringMatching(/^First/)];
  await chord("y");
  expect(await offered("Approve which request?")).toEqual(both);
  await editor.screenshot("which-request");
  await page.keyboard.press("Escape");
  await expect.poll(() => composer(chat).evaluate((input) => input.matches(":focus"))).toBe(true);

  await editor.command("Codex Threads: Approve Request");
  expect(await offered("Approve which request?")).toEqual(both);
  await page.keyboard.press("Enter");
  await turnsEnded(chat, 1);
  expect([existsSync(inWorkspace("ran")), onDisk("a.txt")]).toEqual([true, "old\n"]);
});

test("Decline asks too, and a diff's own button answers its request unasked", async () => {
  await propose("First", "a.txt");
  await newThread(chat);
  model.script(runEscalated("touch declined"));
  await editor.send("Again");
  await button(chat, "Approve").waitFor();
  await chord("d");
  expect(await offered("Decline which request?")).toHaveLength(2);
  await page.keyboard.press("Escape");

  await titleButton("Approve Request").click();
  await expect.poll(() => onDisk("a.txt")).toBe("new\n");
  await diffTab("proposed").waitFor({ state: "detached" });
  await editor.command("Codex Threads: Decline Request");
  await turnsEnded(chat, 1);
  expect(existsSync(inWorkspace("declined"))).toBe(false);
});

test("with the chat closed, the key answers the one diff on screen", async () => {
  await propose("Alone", "b.txt");
  await editor.command("View: Show Explorer");
  await page.locator(".monaco-diff-editor .line-insert").first().waitFor();
  await chord("y");
  await expect.poll(() => onDisk("b.txt")).toBe("new\n");
  chat = await editor.openChat();
  await turnsEnded(chat, 1);
});

test("a double click on a diff's Approve leaves the diff behind it unanswered", async () => {
  await propose("Behind", "c.txt");
  await newThread(chat);
  await propose("In front", "d.txt");
  await editor.doubleClick(titleButton("Approve Request"));
  await turnsEnded(chat, 1);
  await diffTab("c.txt").waitFor();
  expect([onDisk("c.txt"), onDisk("d.txt")]).toEqual(["old\n", "new\n"]);
});

test("prompts at the same lines name their threads, and a double click answers one", async () => {
  await propose("Behind", "c.txt");
  await newThread(chat);
  const asks = gate();
  model.script([waitFor(asks), change("c.txt", "old", "rival")]);
  await editor.send("In front");
  await editor.openFile("c.txt");
  asks.open();
  await lens("“Behind” proposes a change here").waitFor();
  await lens("“In front” proposes a change here").waitFor();
  await editor.screenshot("rival-prompts");
  await editor.doubleClick(lens("Decline"));
  await lens("Codex proposes a change here").waitFor();
  await button(chat, "Approve").click();
  await turnsEnded(chat, 1);
  expect(onDisk("c.txt")).toBe("rival\n");
  expect(await page.locator(".notifications-toasts .codicon-error").count()).toBe(0);
});

test("a standing right cannot be given until all of its explanation is on screen", async () => {
  const words = ["touch", ...Array.from({ length: 30 }, (_, index) => `granted-${index}`)];
  model.script(runEscalated(words.join(" "), "Why not", { prefix_rule: words }));
  await editor.send("Grant");
  const size = page.viewportSize();
  onTestFinished(() => page.setViewportSize(size));
  await editor.setSideBarWidth(260);
  await page.setViewportSize({ ...size, height: 260 });
  await button(chat, "More ways to allow").click();
  const always = menuItem(chat, "Always allow");
  await always.and(chat.locator("[aria-disabled=true]")).waitFor();
  await editor.screenshot("grant-cut-off", ".part.sidebar");
  await chat.getByRole("menu").click();
  await always.press("Enter");

  await page.setViewportSize(size);
  await always.and(chat.locator(":not([aria-disabled])")).waitFor();
  expect([existsSync(inWorkspace("granted-0")), model.requests.length]).toEqual([false, 1]);
  await always.click();
  await turnsEnded(chat, 1);
  expect(readFileSync(path.join(editor.sandbox.codexHome, "rules/default.rules"), "utf8")).toContain(
    "granted-29",
  );
});

test("several cards are counted, and the last one left shows the keys that answer it", async () => {
  const call = (name) =>
    `tools.exec_command({cmd: "touch ${name}", sandbox_permissions: "require_escalated", justification: "${name}"})`;
  model.script(code(`await Promise.allSettled([${["one", "two", "three"].map(call)}])`));
  await editor.send("Three");
  const texts = (selector) => chat.locator(`.request ${selector}`).allInnerTexts();
  await expect.poll(() => texts(".count")).toEqual(["1 of 3", "2 of 3", "3 of 3"]);
  expect(await texts("kbd")).toEqual([]);
  await inspectLook(editor, chat, "several-cards");
  const card = (name) => chat.locator(".request", { hasText: `touch ${name}` });
  await button(card("one"), "Decline").click();
  await button(card("two"), "Approve").click();
  await expect.poll(() => texts("kbd")).toEqual(["Ctrl+' Y", "Ctrl+' D"]);
  expect(await texts(".count")).toEqual([]);
  await expect.poll(() => existsSync(inWorkspace("two"))).toBe(true);
  await chooseFrom(chat, "More ways to refuse", "End turn");
  await turnsEnded(chat, 1);
  expect(["one", "three"].filter((name) => existsSync(inWorkspace(name)))).toEqual([]);
});
