import { readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { expectGone } from "../support/descendants";
import { button, codexServers, composer, dialog, transcript, turnsEnded } from "../support/panel.mjs";
import { callTool, gate, run, say } from "../support/scriptedModel.mjs";
import { askingMcpServer } from "../support/session";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat;
const png = readFileSync(path.join(import.meta.dirname, "../../media/icon.png"));
const foldLine = () => chat.getByRole("button", { name: /^Worked/ });
const paragraphs = (name) => Array.from({ length: 60 }, (_, index) => `${name} ${index}\n\n`).join("");
const activeTab = () => editor.page.locator(".tab.active").innerText();
const cursor = () => editor.page.locator('[id="status.editor.selection"]').innerText();
const distanceFromEnd = () =>
  transcript(chat).evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);

beforeAll(async () => {
  editor = await openSharedEditor({
    tables: askingMcpServer,
    files: { "設計/a b.txt": "1\n2\nthree\n", "a.txt": "a\n", "b.txt": "b\n", "art/icon.png": png },
  });
  ({ model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

/** Sets the panel's clock ahead for the rest of the test. */
async function skipAhead(ms) {
  const realNow = await chat.evaluateHandle(() => Date.now);
  await realNow.evaluate((now, by) => void (Date.now = () => now() + by), ms);
  onTestFinished(() => realNow.evaluate((now) => void (Date.now = now)));
}

async function turn(...replies) {
  model.script(...replies);
  await editor.send("Go");
  await turnsEnded(chat, 1);
}

test("a hostile reply stays text, loads nothing and links to nothing that runs", async () => {
  await turn(
    say(`<img src=x onerror="document.title='hit'"> <b onclick="x()">bold</b>\n\n<script>document.title='hit'</script>

[run](command:workbench.action.closeSidebar) [js](javascript:alert(1)) ![pixel](${model.url}/pixel.png) [secret](${editor.sandbox.codexHome}/config.toml)`),
  );
  expect(await transcript(chat).locator("img, script, b, [href]").count()).toBe(0);
  expect(await transcript(chat).innerText()).toContain('<b onclick="x()">bold</b>');
  expect(await transcript(chat).getByRole("link").allInnerTexts()).toEqual(["Image: pixel", "secret"]);
  const blocked = await chat.evaluate(
    (url) =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) =>
          resolve(effectiveDirective),
        );
        new Image().src = url;
      }),
    `${model.url}/pixel.png`,
  );
  expect(blocked).toBe("img-src");

  await chat.getByRole("link", { name: "secret" }).click();
  await dialog(editor).getByText("outside the workspace").waitFor();
  await dialog(editor).getByRole("button", { name: "Cancel" }).click();
});

test("a file link opens at its line, and a code block copies and inserts", async () => {
  await turn(say("See [it](<設計/a b.txt:3:2>), [nothing](gone.txt), `b.txt:1` and\n\n```\nsnippet\n```"));
  await chat.getByRole("link", { name: "it", exact: true }).click();
  await expect.poll(activeTab).toContain("a b.txt");
  await expect.poll(cursor).toContain("Ln 3, Col 2");

  await chat.locator(".code-block").hover();
  await button(chat, "Copy").click();
  await expect.poll(() => editor.page.evaluate(() => navigator.clipboard.readText())).toBe("snippet");
  await button(chat, "Insert").click();
  await editor.page.locator(".view-line", { hasText: "tsnippethree" }).waitFor();
  await editor.command("File: Revert File");

  await chat.getByRole("link", { name: "b.txt:1" }).click();
  await expect.poll(activeTab).toMatch(/^b\.txt/);
  await chat.getByRole("link", { name: "nothing" }).click();
  await chat.getByRole("alert").getByText("There is no file gone.txt").waitFor();
  await button(chat, "Dismiss").click();
});

test("reads make one line, and output keeps its colours with the whole a click away", async () => {
  await turn(
    run("cat a.txt"),
    run("cat b.txt"),
    run("grep -r three ."),
    run("seq 9000; printf '\\033[31mred\\033[0m'; exit 2"),
  );
  await foldLine().click();
  await button(chat, "Read 2 files, searched “three”").waitFor();
  await chat.getByRole("button", { name: /seq 9000.*2/ }).click();
  expect(await chat.locator(".ansi-red").innerText()).toBe("red");
  await button(chat, "Open the whole output").click();
  await expect.poll(activeTab).toContain("Output.log");
  await editor.page.locator(".view-line").getByText("7", { exact: true }).waitFor();
});

test("images from a tool, a viewed file and a reply show and open, and one outside is not read", async () => {
  editor.sandbox.write({ "../outside.png": png });
  await turn(
    callTool("mcp__asker__give", {
      content: [{ type: "image", mimeType: "image/png", data: png.toString("base64") }],
    }),
    callTool("view_image", { path: path.join(editor.sandbox.workspace, "../outside.png") }),
    say("![ours](art/icon.png) ![theirs](../outside.png)"),
  );
  await foldLine().click();
  const widths = () =>
    chat.locator(".thumbnail img").evaluateAll((all) => all.map((each) => each.naturalWidth));
  await expect.poll(widths).toEqual([256, 256, 256]);
  await chat.locator(".image-link", { hasText: "theirs" }).waitFor();
  for (const [name, tab] of [
    ["Image from give · asker", "image.png"],
    ["Open the image", "outside.png"],
    ["ours", "icon.png"],
  ]) {
    await button(chat, name).click();
    await expect.poll(activeTab).toContain(tab);
  }
});

test("a command that outlives its turn is listed, and can be ended", async () => {
  await turn(run("sleep 300", { yield_time_ms: 250 }));
  await button(chat, "End this command").click();
  await button(chat, "End this command").waitFor({ state: "detached" });
  expect(await transcript(chat).getByRole("img", { name: "Running" }).count()).toBe(0);
});

test("it follows the stream only at the bottom, and keeps a selection", async () => {
  const [second, third] = [gate(), gate()];
  model.script(
    say([
      `${paragraphs("First")}Select me`,
      second,
      ` please\n\n${paragraphs("Second")}`,
      third,
      paragraphs("Third"),
    ]),
  );
  await editor.send("Go");
  await chat.getByText("Select me").waitFor();
  await expect.poll(distanceFromEnd).toBeLessThan(2);

  await chat
    .getByText("Select me")
    .evaluate(({ firstChild }) => getSelection().setBaseAndExtent(firstChild, 0, firstChild, 6));
  const top = await transcript(chat).evaluate((box) => box.scrollTop);
  second.open();
  await chat.getByText("Second 59").waitFor();
  expect(await transcript(chat).evaluate((box) => [box.scrollTop, String(getSelection())])).toEqual([
    top,
    "Select",
  ]);

  await chat.evaluate(() => getSelection().removeAllRanges());
  await button(chat, "Jump to the latest").click();
  third.open();
  await turnsEnded(chat, 1);
  await expect.poll(distanceFromEnd).toBeLessThan(2);
});

test("a hung Codex is named, and a Stop that it ignores leads to a restart", async () => {
  model.script(say(["So far", gate()]));
  await editor.send("Go");
  await chat.getByText("So far").waitFor();
  const [server] = codexServers(editor);
  process.kill(server, "SIGSTOP");
  await chat.getByText("Codex is not answering.").waitFor({ timeout: 60_000 });
  await button(chat, "Stop").click();
  await skipAhead(6000);
  await chat.getByText("Codex has not stopped.").waitFor();
  await button(chat, "Restart Codex").click();
  await transcript(chat).getByText("Codex was restarted during this turn").waitFor();
  await expectGone([server]);
  await button(chat, "Continue").click();
  await turnsEnded(chat, 2);
});

test("forged messages from the page run nothing and read nothing", async () => {
  // Keeps hold of the one handle that a page gets to its host, as script that had got into it could.
  await editor.page.addInitScript(() => {
    let acquire;
    Object.defineProperty(globalThis, "acquireVsCodeApi", {
      // A notebook's page, in a later test, deletes it.
      configurable: true,
      set: (given) => (acquire = given),
      get: () => () => (window.capturedApi = acquire()),
    });
  });
  await Promise.all([
    editor.page.waitForEvent("framedetached", (frame) => frame === chat),
    editor.command("Developer: Reload Webviews"),
  ]);
  chat = await editor.chat();
  await chat.waitForFunction(() => window.capturedApi.getState()?.key);
  const outside = path.join(editor.sandbox.codexHome, "config.toml");
  const forge = (name, args) =>
    chat.evaluate(
      (message) =>
        new Promise((resolve) => {
          addEventListener("message", ({ data }) => data.id === -1 && resolve(data.error ?? "accepted"));
          window.capturedApi.postMessage({
            type: "action",
            id: -1,
            thread: window.capturedApi.getState().key,
            ...message,
          });
        }),
      { name, args },
    );
  expect(await forge("command", { command: "workbench.action.terminal.new" })).toContain("Invalid option");
  expect(await forge("openLink", { href: "command:workbench.action.terminal.new" })).toContain("Only files");
  for (const [name, args] of [
    ["attach", { kind: "path", path: outside }],
    ["setOptions", { access: "full" }],
  ]) {
    const answered = forge(name, args);
    await dialog(editor).getByRole("button", { name: "Cancel" }).click();
    await answered;
  }
  expect(await chat.locator(".chip, .full-access").count()).toBe(0);
});

test("a long thread pages as it scrolls with a bounded page, and find reaches what is not loaded", async () => {
  await turn(Array.from({ length: 400 }, (_, index) => say(index === 3 ? "A Needle here" : `Part ${index}`)));
  // A fork has only its newest page loaded.
  await editor.command("Codex Threads: Fork Thread");
  await chat.getByRole("heading", { name: "Go (fork)" }).waitFor();
  await transcript(chat).getByText("Part 399").waitFor();
  expect(await chat.getByText("Part 300").count()).toBe(0);

  await editor.command("Codex Threads: Find in Thread");
  await chat.getByRole("textbox", { name: "Find in thread" }).fill("needle");
  await chat.getByText("1 of 1").waitFor();
  const inView = (text) =>
    chat
      .getByText(text, { exact: true })
      .evaluate(
        (row) => row.getBoundingClientRect().top > 0 && row.getBoundingClientRect().bottom < innerHeight,
        undefined,
        { timeout: 500 },
      )
      .catch(() => false);
  await expect.poll(() => inView("A Needle here")).toBe(true);
  await button(chat, "Close find").click();
  const place = () => transcript(chat).evaluate((box) => box.scrollTop);
  await transcript(chat).evaluate((box) => box.scrollTo({ top: 2500 }));
  await editor.command("View: Show Explorer");
  await editor.page.locator(".explorer-folders-view").waitFor();
  chat = await editor.openChat();
  await composer(chat).click();
  expect(await place()).toBe(2500);
  await button(chat, "New thread").click();
  await chat.getByRole("button", { name: /^Go \(fork\)/ }).click();
  await expect.poll(place).toBe(2500);

  for (const [by, goal] of [
    [500, "Part 399"],
    [-500, "Part 0"],
  ]) {
    await expect
      .poll(async () => {
        await transcript(chat).evaluate((box, top) => box.scrollBy({ top }), by);
        expect(await chat.locator("[data-row]").count()).toBeLessThanOrEqual(160);
        return (await chat.getByText(goal, { exact: true }).count()) && inView(goal);
      })
      .toBe(true);
  }
  await composer(chat).fill("Back down");
  await composer(chat).press("Enter");
  await expect.poll(() => inView("Back down")).toBe(true);
});
