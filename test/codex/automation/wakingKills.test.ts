import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openAutomated, startAutomated } from "../../support/automation";
import { buildKillableWindow, Killed, startKillableWindow } from "../../support/killable/window";
import { scratchDir } from "../../support/sandbox.mjs";
import { copiesOf } from "../../support/scriptedModel.mjs";
import { storedWakes, typed } from "../../support/waking";

const copy = (from, to) => execFileSync("cp", ["-a", from, to]);

test("a window that is killed as it sends a wake neither loses nor doubles it", async () => {
  const first = await startAutomated();
  const { model, sandbox, chat } = first;
  await chat.turn();
  await first.automation.waking.dispose();
  await first.automation.waking.sendAt(chat.thread, typed("LATER"), Date.now());
  await first.close();
  const spare = scratchDir();
  onTestFinished(() => rmSync(spare, { recursive: true }));
  copy(sandbox.root, path.join(spare, "root"));
  const program = await buildKillableWindow(spare);

  const whole = startKillableWindow(program, sandbox);
  const { steps } = await whole.doUntil(0, "wake");
  await whole.close();
  // Just after the claim, and just before the wake is removed.
  const [claim, removal] = steps.flatMap((step, at) => (/^rename .*wakes\.json$/.test(step) ? at + 1 : []));
  const kills = process.env.KILLS === "all" ? steps.map((_, at) => at + 1) : [claim + 1, removal];

  for (const killAt of kills) {
    sandbox.remove();
    copy(path.join(spare, "root"), sandbox.root);
    const doomed = startKillableWindow(program, sandbox);
    const death = await doomed.doUntil(killAt, "wake").then(doomed.kill, (error) => error);
    expect(death).toBeInstanceOf(Killed);

    const window = await openAutomated(sandbox);
    await expect.poll(() => storedWakes(window)).toEqual([]);
    const again = await window.show(chat.key);
    await again.idle();
    // Once the wake is gone, the message is the outbox's, which holds one that was cut off.
    if (again.view.outbox.length) await again.retry();
    await again.idle();
    await again.turn();
    expect([copiesOf(model.last, "LATER"), again.view.outbox], death.message).toEqual([1, []]);
    await window.close();
  }
});
