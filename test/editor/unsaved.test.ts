import { existsSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { patch, run } from "../support/scriptedModel.mjs";
import { text, Typist } from "../support/typist.mjs";

let editor, page, link, user;

beforeAll(async () => {
  user = await Typist.atWork();
  ({ editor } = user);
  ({ page, link } = editor);
});
beforeEach(() => user.startTurn());
afterEach(({ task }) => user.tidyUp({ failed: task.result?.state === "fail" }));

test("passing through a patched tab wipes no edits, and Save All saves it in the background", async () => {
  const [c, a, b] = await user.open(3);
  await user.type("b");
  await user.show(a);
  await user.type("a");
  await user.show(c);
  link.delayMs = 75;
  await user.patch(a, "old", "newer");
  // Once the mark of a later patch shows, the window has heard of this one.
  await user.patch(c, "old", "newer");
  await page.locator(".codelens-decoration a:visible", { hasText: "Keep" }).waitFor();
  await user.press("Control+PageDown", "Control+PageDown");
  await user.focused(b);
  await user.press("Control+PageUp", "Control+PageUp");
  await user.focused(c);
  await user.patch(a, "newer", "newest");
  await editor.command("File: Save All Files");
  await user.saved(a, text("a", "newest"));
  await user.saved(b, text("b"));
});

test("typing that begins in a clean file just after Codex wrote it is merged", async () => {
  const [name] = await user.open(1);
  link.delayMs = 150;
  let [typed, line] = ["", "old"];
  for (const afterMs of [100, 250]) {
    await user.patch(name, line, (line += "er"));
    // This is the case itself, and not a wait for anything.
    await sleep(statSync(user.at(name)).mtimeMs + afterMs - Date.now());
    await user.type("x");
    await user.shows(name, text((typed += "x"), line));
    await user.press("Control+s");
    await user.saved(name, text(typed, line));
  }
});

test("a save of a clean file that VS Code has yet to reload keeps what Codex wrote", async () => {
  const [name] = await user.open(1);
  // Of the same size, so that VS Code would not refuse the save.
  await link.hold(async () => {
    await user.patch(name, "old", "new");
    await user.press("Control+s");
  });
  await user.shows(name, text("", "new"));
  await user.saved(name, text("", "new"));
});

test.each([0, 75, 150])(
  "a seeded run of typing, tab switches, saves and patches at %i ms",
  async (delayMs) => {
    const files = (await user.open(3)).map((name) => ({ name, typed: "", lines: ["old"] }));
    const expected = ({ typed, lines }) => text(typed, lines.join("\n"));
    const kind = fc.constantFrom("type", "type", "type", "patch", "patch", "switch", "switch", "save");
    const seed = Number(process.env.SEED ?? 1) + delayMs;
    const steps = fc.sample(fc.tuple(kind, fc.nat(2)), { seed, numRuns: 24, unbiased: true });
    let active = 2;
    link.delayMs = delayMs;
    for (const [index, [step, n]] of steps.entries()) {
      const file = files[active];
      if (step === "type") {
        file.typed += String(index);
        await user.type(String(index));
      } else if (step === "patch") {
        const { name, lines } = n === 0 ? files[(active + 1) % 3] : file;
        const added = n === 1 ? [`line ${index}`] : [`line ${index}`, `more ${index}`];
        await user.patch(name, lines.pop(), added.join("\n"));
        lines.push(...added);
      } else if (step === "switch") {
        await user.press(...Array(n + 1).fill("Control+PageDown"));
        active = (active + n + 1) % 3;
        await user.focused(files[active].name);
      } else if (await user.isDirty(file.name)) {
        await user.press("Control+s");
        await user.saved(file.name, expected(file));
      }
    }
    await editor.command("File: Save All Files");
    for (const file of files) await user.saved(file.name, expected(file));
    link.delayMs = 0;
    for (const file of files) {
      await user.show(file.name);
      await user.shows(file.name, expected(file));
    }
  },
);

test("the editor's Undo and Redo step through the typing and the merge, in a split editor too", async () => {
  const name = await user.openMerged();
  await user.press("Control+\\");
  await expect.poll(() => user.monaco(name).count()).toBe(2);
  await user.monaco(name).last().and(page.locator(".focused")).waitFor();
  await user.press("Control+Home", "ArrowDown", "ArrowDown", "End", "!");
  const states = [text(), text("1"), text("1", "newer"), text("1", "newer!")];
  for (const state of states.toReversed().slice(1)) {
    await user.press("Control+z");
    await user.shows(name, state);
  }
  for (const state of states.slice(1)) {
    await user.press("Control+Shift+z");
    await user.shows(name, state);
  }
  await user.patch(name, "end", "ending");
  await user.press("Control+s");
  await user.saved(name, text("1", "newer!").replace("end", "ending"));
  await user.press("Control+w");
  await expect.poll(() => user.monaco(name).count()).toBe(1);
});

test("a patch that crosses a save is merged and saved, whether VS Code refuses the save or not", async () => {
  const name = await user.openMerged();
  // VS Code notices a newer file only if its size differs.
  for (const [from, to] of [
    ["newer", "later"],
    ["later", "latest"],
  ]) {
    const { mtimeMs } = statSync(user.at(name));
    await link.hold(async () => {
      await user.press("Control+s");
      await expect.poll(() => statSync(user.at(name)).mtimeMs).toBeLessThan(mtimeMs);
      await user.patch(name, from, to);
    });
    await user.saved(name, text("1", to));
    await user.type("2");
    await user.press("Backspace");
    await user.patch(name, "between", "among");
    await user.shows(name, text("1", to).replace("between", "among"));
    await user.patch(name, "among", "between");
    await user.shows(name, text("1", to));
  }
  await user.press("Control+s");
  await user.saved(name, text("1", "latest"));
});

test("what is typed during a save survives the next patch", async () => {
  const [name] = await user.open(1);
  await user.type("1");
  link.delayMs = 150;
  await user.press("Control+s");
  await expect.poll(() => user.onDisk(name), { interval: 5 }).toBe(text("1"));
  await link.hold(() => user.type("2"));
  await user.patch(name, "old", "newer");
  await user.shows(name, text("12", "newer"));
  await user.press("Control+s");
  await user.saved(name, text("12", "newer"));
});

test("CRLF and a BOM are kept, and a deleted file is saved again", async () => {
  const windows = (content) => `\ufeff${content.replaceAll("\n", "\r\n")}`;
  const [name] = await user.open(1, windows(text()));
  await user.type("1");
  await user.patch(name, "old", "newer");
  await user.shows(name, text("1", "newer"));
  await user.press("Control+s");
  await user.saved(name, windows(text("1", "newer")));

  await user.type("2");
  await user.codex(patch(`*** Delete File: ${name}`));
  expect(existsSync(user.at(name))).toBe(false);
  await user.press("Control+s");
  await user.saved(name, windows(text("12", "newer")));
});

test("a command's change of line endings is merged too", async () => {
  const [name] = await user.open(1, text().replaceAll("\n", "\r\n"));
  await user.type("1");
  await user.codex(run(`printf '${text("", "newer")}' > ${name}`));
  await user.shows(name, text("1", "newer"));
  await user.press("Control+s");
  await user.saved(name, text("1", "newer"));
});

test("a command's change to an ignored file is merged", async () => {
  const [name] = await user.open(1);
  await user.type("1");
  await user.endTurn();
  writeFileSync(user.at(".gitignore"), name);
  await user.startTurn();
  await user.codex(run(`printf '${text("", "newer")}' > ${name}`));
  await user.shows(name, text("1", "newer"));
  await user.press("Control+s");
  await user.saved(name, text("1", "newer"));
});

test("overlapping edits are both shown, and the user's choice is saved", async () => {
  const [name] = await user.open(1);
  await user.type("1");
  await user.patch(name, "mine", "theirs");
  await user.shows(name, text().replace("mine", "<<<<<<< Yours\nmine1\n=======\ntheirs\n>>>>>>> Codex"));
  await editor.notification(`Codex changed lines of ${name}`).waitFor();
  await user.press("Control+Home", "Control+Shift+k", "ArrowDown", ...Array(3).fill("Control+Shift+k"));
  await user.press("Control+s");
  await user.saved(name, text("1"));
  await editor.command("Notifications: Clear All Notifications");
});

test("another program's write is not saved over, even after a merge", async () => {
  const name = await user.openMerged();
  await user.endTurn();
  writeFileSync(user.at(name), text("", "from another program"));
  const { mtimeMs } = statSync(user.at(name));
  await user.press("Control+s");
  await user.refusal().waitFor();
  expect([user.onDisk(name), statSync(user.at(name)).mtimeMs]).toEqual([
    text("", "from another program"),
    mtimeMs,
  ]);
  await user.shows(name, text("1", "newer"));
  await user.refusal().getByRole("button", { name: "Overwrite" }).click();
  await user.saved(name, text("1", "newer"));
  await user.refusal().waitFor({ state: "hidden" });
});

test("after a reload, merged edits are saved, and those over another program's write are not", async () => {
  const [foreign] = await user.open(1);
  await user.type("1");
  const [behind, background, front] = [
    await user.openMerged(),
    await user.openMerged(),
    await user.openMerged(),
  ];
  await user.press("Control+Home", "ArrowDown", "ArrowDown", "End", "!");
  await user.endTurn();
  writeFileSync(user.at(foreign), text("", "from another program"));
  await user.backedUp(foreign, text("1"));
  await user.backedUp(behind, text("1", "newer"));
  await user.backedUp(background, text("1", "newer"));
  await user.backedUp(front, text("1", "newer!"));
  await user.startTurn();
  const url = page.url();
  await link.hold(async () => {
    // The editor never hears of this one, which takes back what was merged.
    await user.patch(behind, "newer", "old");
    await user.endTurn();
    await page.goto("about:blank");
  });
  await editor.load(url);
  await editor.openChat();
  await user.show(front);
  await user.press("Control+s");
  await user.saved(front, text("1", "newer!"));

  await user.startTurn();
  await user.patch(foreign, "end", "ending");
  await editor.command("File: Save All Files");
  await user.saved(behind, text("1"));
  await user.saved(background, text("1", "newer"));
  await user.refusal().waitFor();
  expect(user.onDisk(foreign)).toBe(text("", "from another program").replace("end", "ending"));
  await user.refusal().getByRole("button", { name: "Overwrite" }).click();
  await user.saved(foreign, text("1").replace("end", "ending"));
  await user.refusal().waitFor({ state: "hidden" });
});

test("auto save goes on through a patch, but leaves conflict markers to the user", async () => {
  const name = await user.openMerged();
  editor.configure({ "files.autoSave": "onFocusChange" });
  onTestFinished(() => editor.configure({ "files.autoSave": "off" }));
  const [other] = await user.open(1);
  await user.saved(name, text("1", "newer"));

  await user.type("1");
  await user.patch(other, "mine", "theirs");
  await editor.notification(`Codex changed lines of ${other}`).waitFor();
  await user.show(name);
  await user.refusal().waitFor();
  expect(user.onDisk(other)).toBe(text().replace("mine", "theirs"));
  await user.show(other);
  await user.press("Control+s");
  await expect.poll(() => user.onDisk(other)).toContain("mine1\n=======\ntheirs");
  await user.refusal().waitFor({ state: "hidden" });
});
