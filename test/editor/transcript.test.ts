import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { expectGone } from "../support/descendants";
import { button, codexServers, composer, dialog, transcript, turnsEnded } from "../support/panel.mjs";
import {
  callTool,
  checklist,
  gate,
  patch,
  remark,
  run,
  runEscalated,
  say,
} from "../support/scriptedModel.mjs";
import { askingMcpServer } from "../support/session";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat;
const png = readFileSync(path.join(import.meta.dirname, "../../media/icon.png"));
const foldLine = () => chat.getByRole("button", { name: /^Worked/ });
const topOf = (locator) => locator.evaluate((element) => Math.round(element.getBoundingClientRect().top));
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
  // Keeps hold of the one handle that a page gets to its host, as script that had got into it could.
  await editor.page.addInitScript(() => {
    let acquire;
    Object.defineProperty(globalThis, "acquireVsCodeApi", {
      set: (given) => (acquire = given),
      get: () => () => (window.capturedApi = acquire()),
    });
  });
});
beforeEach(async () => {
  chat = await editor.reset();
});
afterAll(() => editor?.close());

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

test("work shows as it goes on, then folds and leaves the answer and what was declined", async () => {
  const end = gate();
  model.script(
    [remark("I'll look first."), checklist(["Look", "Mend", "Check"], 1)],
    run("seq 20; echo 'at art/../b.txt:1'; exit 1"),
    patch("*** Add File: c.ts", '+const a = "b";'),
    runEscalated("echo never"),
    run("sleep 0.3; seq 31 40; until [ -e go ]; do sleep 0.1; done; rm go"),
    say([end, "It is **mended**."]),
  );
  await editor.send("Go");
  await button(chat, "Decline").click();
  const tails = chat.locator(".tail");
  await expect.poll(() => tails.allInnerTexts()).toEqual(["17\n18\n19\n20\nat art/../b.txt:1", "38\n39\n40"]);
  await chat.getByRole("button", { name: /^sleep 0.3.* 2 s/ }).waitFor();
  expect(await chat.getByRole("group", { name: "Current step" }).innerText()).toMatch(/2 of 3\s+Mend/);
  await tails.getByRole("link", { name: "art/../b.txt:1" }).click();
  await expect.poll(activeTab).toMatch(/^b\.txt/);

  editor.sandbox.write({ go: "" });
  end.open();
  await turnsEnded(chat, 1);
  await button(chat, "Undo turn").waitFor();
  const lines = async () => (await chat.locator("[data-row]").allInnerTexts()).map((text) => text.trim());
  expect((await lines()).slice(1, -1)).toEqual([
    expect.stringMatching(/^Worked for \d+ s · 2 commands · 1 file$/),
    "echo never\ndeclined",
    "It is mended.",
  ]);
  expect(await chat.getByRole("group", { name: "Current step" }).count()).toBe(0);
  await button(chat, "Copy the answer").click();
  await expect
    .poll(() => editor.page.evaluate(() => navigator.clipboard.readText()))
    .toBe("It is **mended**.");
  expect(await chat.getByText("Output tokens").count()).toBe(0);
  await chat.getByTitle("Show the tokens and the speed").click();
  await chat.getByText("Output tokens").waitFor();

  await editor.command("Codex Threads: Find in Thread");
  await chat.getByRole("textbox", { name: "Find in thread" }).fill("look first");
  await chat.getByText("I'll look first.").waitFor();
  await button(chat, "Close find").click();
  await chat.getByRole("button", { name: /^Created c\.ts/ }).click();
  expect(await chat.locator('.diff-line[data-number="1"] .hljs-string').innerText()).toBe('"b"');
  await foldLine().dblclick();
  await expect.poll(async () => (await lines()).length).toBe(5);
});

test("a fold neither closes under a reader nor moves when it is clicked", async () => {
  const end = gate();
  model.script([remark(paragraphs("Remark")), run("true")], say([end, "Answer"]));
  await editor.send("Go");
  await chat.getByRole("button", { name: /^true/ }).waitFor();
  await transcript(chat).evaluate((box) => box.scrollBy({ top: -400 }));
  await button(chat, "Jump to the latest").waitFor();
  const place = await topOf(chat.getByText("Remark 30"));
  end.open();
  await turnsEnded(chat, 1);
  expect(await topOf(chat.getByText("Remark 30"))).toBe(place);

  await foldLine().click();
  await chat.getByText("Remark 30").waitFor({ state: "detached" });
  await button(chat, "Jump to the latest").waitFor({ state: "detached" });
  const closed = await topOf(foldLine());
  await foldLine().click();
  await chat.getByText("Remark 30").waitFor();
  await button(chat, "Jump to the latest").waitFor();
  expect(await topOf(foldLine())).toBe(closed);
});

test("output that the user has opened is still there when its turn ends", async () => {
  const end = gate();
  model.script(run("seq 41 42"), say([end, "Answer"]));
  await editor.send("Count");
  await chat.getByRole("button", { name: /^seq.*Exit code 0/ }).click();
  await chat.locator("pre.output", { hasText: /^41/ }).waitFor();
  end.open();
  await turnsEnded(chat, 1);
  expect(await chat.locator("pre.output", { hasText: /^41/ }).isVisible()).toBe(true);
});

test("a turn of several pages reopens as its message, one line and its answer", async () => {
  const remarks = Array.from({ length: 250 }, (_, index) => remark(`Step ${index}`));
  await turn([...remarks, run("true")], say("All done"));
  await editor.command("Codex Threads: Fork Thread");
  await chat.getByRole("heading", { name: "Go (fork)" }).waitFor();
  await chat.getByRole("button", { name: /^Worked for .* 1 command$/ }).waitFor();
  expect(await chat.locator("[data-row]").count()).toBe(4);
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
