import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../../support/scriptedModel.mjs";
import { medians, percentile, ratioRow } from "../figures.mjs";
import { inWindow, pauseBeforeSend, seedThreads, timedTurn } from "../rig.mjs";

// One for each sample, because a thread that was open a moment ago is still in memory.
const titles = (kind) => [1, 2, 3].map((number) => `${kind} ${number}`);
const [longOnes, shortOnes] = [titles("Long"), titles("Short")];

async function prepare(scripted) {
  await seedThreads(scripted, longOnes, { turns: 100, itemsPerTurn: 50 });
  await seedThreads(scripted, shortOnes, { turns: 1, itemsPerTurn: 50 });
}

/** The 95th percentile of key to paint, while a reply streams at about 100 deltas a second. */
async function typingWhileStreaming(panel, model) {
  let typing = true;
  const words = function* () {
    for (let count = 1; typing; count++) yield count % 60 === 0 ? "word.\n\n" : "word ";
  };
  model.script(say(words(), { pauseMs: 10 }));
  await panel.composer.fill("Stream.");
  await panel.pressEnter();
  await panel.shows("word word");
  const times = await panel.typeTimed("and then check the other retry tests too ".repeat(3));
  typing = false;
  await panel.turnEnded();
  await panel.composer.clear();
  return percentile(times, 0.95);
}

export const long = inWindow({ prepare }, async function* ({ model, openPanel }) {
  const panel = await openPanel();
  await timedTurn(panel, model);

  const elements = {};
  const open = (ones) => async (round) => {
    await pauseBeforeSend();
    const time = await panel.openThread(ones[round]);
    // Codex goes on loading the thread behind the first screen, which must not fall on the next sample.
    await sleep(1000);
    elements[ones === longOnes ? "long" : "short"] = await panel.frame.locator("*").count();
    return time;
  };
  const [baseline, ours] = await medians(longOnes.length, open(shortOnes), open(longOnes));
  const short = { of: "50 items", atMost: 1.5 };
  yield ratioRow("Opening a 5,000-item thread", ours, { ...short, unit: "ms", baseline });
  yield ratioRow("Its DOM", elements.long, { ...short, unit: "elements", baseline: elements.short });

  const inLong = await typingWhileStreaming(panel, model);
  await panel.newThread();
  const inEmpty = await typingWhileStreaming(panel, model);
  const empty = { unit: "ms", baseline: inEmpty, of: "empty thread", atMost: 1.5 };
  yield ratioRow("Key to paint while streaming into it, p95", inLong, empty);
});
