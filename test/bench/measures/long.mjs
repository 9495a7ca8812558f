import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../../support/scriptedModel.mjs";
import { median, medians, percentile, ratioRow } from "../figures.mjs";
import { inWindow, pauseBeforeSend, seedThreads, timedTurn } from "../rig.mjs";

// More than stay in memory, so that every thread has been unloaded again when its turn comes.
const shortOnes = [1, 2, 3, 4, 5].map((number) => `Short ${number}`);

async function prepare(scripted) {
  await seedThreads(scripted, ["Long"], { turns: 100, itemsPerTurn: 50 });
  await seedThreads(scripted, shortOnes, { turns: 1, itemsPerTurn: 50 });
}

/** The 95th percentile of key to paint, while a reply streams at about 100 deltas a second. */
async function typingWhileStreaming(panel, model, round) {
  let typing = true;
  const words = function* () {
    yield `Stream ${round}: `;
    for (let count = 1; typing; count++) yield count % 60 === 0 ? "word.\n\n" : "word ";
    // The thread has to end as it was seeded, to be opened again.
    yield "End of Long.";
  };
  model.script(say(words(), { pauseMs: 10 }));
  await panel.composer.fill("Stream.");
  await panel.press("Enter");
  await panel.shows(`Stream ${round}: word`);
  const times = await panel.typeTimed("and then check whether the other retry tests race in that way");
  typing = false;
  await panel.turnEnded();
  await panel.composer.clear();
  return percentile(times, 0.95);
}

export const long = inWindow({ prepare }, async function* ({ model, openPanel }) {
  const panel = await openPanel();
  await timedTurn(panel, model);

  const opened = { short: [], long: [] };
  for (let round = 0; round < 3; round++) {
    for (const title of [...shortOnes, "Long"]) {
      const ms = await panel.openThread(title);
      // Codex goes on loading the thread behind the first screen, which must not fall on the next sample.
      await sleep(title === "Long" ? 1500 : 300);
      opened[title === "Long" ? "long" : "short"].push({
        ms,
        elements: await panel.frame.locator("*").count(),
      });
    }
  }
  for (const [name, unit] of [
    ["Opening a 5,000-item thread", "ms"],
    ["Its DOM", "elements"],
  ]) {
    const [ours, baseline] = [opened.long, opened.short].map((samples) =>
      median(samples.map((each) => each[unit])),
    );
    yield ratioRow(name, ours, { unit, baseline, of: "50 items", atMost: 1.5 });
  }

  const typingAfter = (move) => async (round) => {
    await move();
    await pauseBeforeSend();
    return typingWhileStreaming(panel, model, round);
  };
  const [inEmpty, inLong] = await medians(
    3,
    typingAfter(() => panel.newThread()),
    typingAfter(() => panel.openThread("Long")),
  );
  const empty = { unit: "ms", baseline: inEmpty, of: "empty thread", atMost: 1.5 };
  yield ratioRow("Key to paint while streaming into it, p95", inLong, empty);
});
