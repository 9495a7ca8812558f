import { beforeAll, beforeEach, expect, test } from "vitest";
import { button, transcript, turnsEnded } from "../support/panel.mjs";
import { checklist, gate, patch, remark, run, runEscalated, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat;
const foldLine = () => chat.getByRole("button", { name: /^Worked/ });
const topOf = (locator) => locator.evaluate((element) => Math.round(element.getBoundingClientRect().top));
const paragraphs = (name) => Array.from({ length: 60 }, (_, index) => `${name} ${index}\n\n`).join("");

beforeAll(async () => {
  editor = await openSharedEditor({ files: { "b.txt": "b\n" } });
  ({ model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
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
  await expect.poll(() => editor.page.locator(".tab.active").innerText()).toMatch(/^b\.txt/);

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
  model.script([...remarks, run("true")], say("All done"));
  await editor.send("Go");
  await turnsEnded(chat, 1);
  await editor.command("Codex Threads: Fork Thread");
  await chat.getByRole("heading", { name: "Go (fork)" }).waitFor();
  await chat.getByRole("button", { name: /^Worked for .* 1 command$/ }).waitFor();
  expect(await chat.locator("[data-row]").count()).toBe(4);
});
