import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { initRepository } from "../support/changes";
import { openEditor } from "../support/editor.mjs";
import { inspectWindow } from "../support/look.mjs";
import { composer, dialog } from "../support/panel.mjs";
import { copiesOf, patch, say } from "../support/scriptedModel.mjs";

const DAY = 24 * 3_600_000;

test("a message is scheduled, run, paused and edited from the list, and missed runs call for the user", async () => {
  const editor = await openEditor({
    files: {
      ".agents/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up\n---\nSweep the floor.\n",
    },
    // The user's, as in a remote window. The host has another.
    timeZone: "Asia/Tokyo",
    prepare: ({ sandbox }) => initRepository(sandbox.workspace),
  });
  onTestFinished(editor.close);
  const { page, model, profile } = editor;
  const input = page.locator(".quick-input-box input");
  const row = (hasText) => page.locator(".quick-input-list .monaco-list-row", { hasText });
  const tree = page.locator(".part.sidebar").getByRole("tree", { name: "Threads" });
  const line = (hasText) => tree.getByRole("treeitem").filter({ hasText });
  const schedule = line("Every ");
  /** Sooner than this after another, a click would count as the second of a double click. */
  const action = async (name) => (
    await sleep(600),
    await schedule.hover(),
    schedule.getByRole("button", { name })
  );

  const chat = await editor.openChat();
  await composer(chat).waitFor();
  await editor.command("Codex Threads: Schedule a Message…");
  await editor.pick("$tidy");
  await expect.poll(() => input.inputValue()).toBe("$tidy ");
  await input.fill("$tidy the $(bug) notes");
  await composer(chat).click({ position: { x: 5, y: 5 } });
  await input.press("Enter");
  await row("Every weekday").waitFor();
  await inspectWindow(editor, "schedule-when");
  await page.locator(".quick-input-titlebar").getByRole("button", { name: /^Back/ }).click();
  await row("Send this message").waitFor();
  expect(await input.inputValue()).toBe("$tidy the $(bug) notes");
  await input.press("Enter");
  await row("Every weekday").waitFor();
  await input.fill("* * * * *");
  await row("at least 5 minutes apart").click();
  await input.fill(`0 ${(new Date().getUTCHours() + 21) % 24} * * *`);
  await row(/Next: .*·.*·/).waitFor();
  await input.press("Enter");
  await row("A new worktree").waitFor();
  await inspectWindow(editor, "schedule-summary");
  await input.press("Enter");
  await editor.notification("only while a trusted window has this folder open").waitFor();
  await page.locator(".pane-header", { hasText: "Chat" }).click();

  model.script(say("All is tidy."), patch("*** Add File: notes.txt", "+tidy"), say("Done"));
  await (await action("Run Now")).dblclick();
  await line("Nothing to report").waitFor();
  expect([model.requests.length, copiesOf(model.last, "Sweep the floor.")]).toEqual([1, 1]);
  await (await action("Pause")).dblclick();
  await line("Paused").waitFor();
  await (await action("Edit…")).click();
  await editor.pick("Access");
  await editor.pick("Full access");
  await editor.pick("Save");
  await dialog(editor).getByRole("button", { name: "Cancel" }).click();
  await editor.pick("Access");
  await editor.pick("Writes in the workspace");
  await editor.pick("Check");
  await expect.poll(() => input.getAttribute("placeholder")).toMatch(/^Type a command/);
  await input.fill("test -f notes.txt");
  await input.press("Enter");
  await editor.pick("Effort");
  await editor.pick("Extra high");
  await editor.pick("Save");
  await (await action("Resume")).click();
  await line("Next:").waitFor();

  // Another window's write is heard of, and this one says that three days have gone by.
  const name = readdirSync(profile.dir, { recursive: true }).find((each) => each.endsWith("schedules.json"));
  const stored = JSON.parse(readFileSync(path.join(profile.dir, name), "utf8"));
  expect(Object.values(stored.data.schedules)).toMatchObject([{ plan: { zone: "Asia/Tokyo" } }]);
  for (const each of Object.values(stored.data.schedules)) each.recordedUntil -= 3 * DAY;
  writeFileSync(path.join(profile.dir, name), JSON.stringify(stored));
  await line("1 file changed, test -f notes.txt passed · catch-up").waitFor();
  expect([model.requests.length, model.last.reasoning.effort]).toEqual([3, "xhigh"]);
  const badge = page.locator('.activitybar .action-item:has([aria-label^="Codex Threads"]) .badge-content');
  await expect.poll(() => badge.innerText()).toBe("2");
  // With the chat folded away, it has no view after a reload, and the list has to carry its count.
  await editor.command("Developer: Reload Window");
  await page.waitForEvent("load");
  await expect.poll(() => badge.innerText()).toBe("2");
  await inspectWindow(editor, "schedule-list");
  await line("2 runs missed").click();
  await line("2 runs missed").waitFor({ state: "detached" });
  await line("No window had this folder open").waitFor();
  await expect.poll(() => badge.innerText()).toBe("1");

  await line("Nothing to report").click();
  await (await editor.chat()).getByText("All is tidy.").waitFor();
  await editor.setSideBarWidth(420);
  await inspectWindow(editor, "schedule-answer");
  await page.locator(".pane-header", { hasText: "Chat" }).click();
  await schedule.click({ button: "right" });
  await page.getByRole("menuitem", { name: "Delete…" }).hover();
  await page.keyboard.press("Enter");
  await dialog(editor).getByRole("button", { name: "Delete" }).click();
  await line("Schedules").waitFor({ state: "detached" });
});
