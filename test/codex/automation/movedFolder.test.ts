import path from "node:path";
import { expect, test } from "vitest";
import { openAutomated } from "../../support/automation";
import { takeOver, usedFolder } from "../../support/movedFolder";
import { planFor } from "../../support/scheduleWorld";
import { advance, MINUTE, woken } from "../../support/waking";

test("a check, a waiting message and a schedule follow their folder's move", async () => {
  const { model, sandbox, from, to, chat, move, close } = await usedFolder();
  await close();
  const before = await openAutomated(sandbox, { folder: from });
  const { thread } = await before.show(chat.key);
  const attachments = [{ id: "1", kind: "file", label: "pinned.txt", path: path.join(from, "pinned.txt") }];
  await before.automation.checks.set(thread, "true");
  await before.automation.waking.sendAt(thread, { text: "Later", attachments }, Date.now() + 10 * MINUTE);
  const id = await before.automation.schedules.create(planFor({ cron: "0 9 29 2 *", inWorktree: false }));
  await before.close();
  move();
  await (await takeOver(sandbox, to)).close();

  const after = await openAutomated(sandbox, { folder: to });
  const shown = await after.show(chat.key);
  await advance(after, 10 * MINUTE);
  expect(await woken(model, shown, 3)).toContain("PINNED");
  expect(after.automation.checks.commandOf(chat.key)).toBe("true");
  await after.automation.schedules.runNow(id);
  await after.automation.schedules.settled();
  expect(after.automation.schedules.all[id].runs).toMatchObject([{ outcome: "nothing" }]);
  expect(JSON.stringify(model.last.input)).toContain(`<cwd>${to}</cwd>`);
});
