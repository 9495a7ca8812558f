import { say } from "../../support/scriptedModel.mjs";
import { epoch, limitRow, medians, ratioRow } from "../figures.mjs";
import { inWindow, pauseBeforeSend, timedTurn } from "../rig.mjs";

const DELTAS = 20_000;
const END = "TheVeryEnd";

const cycle = (words, count) => Array.from({ length: count }, (_, index) => words[index % words.length]);
const sentence = "The **retry** test races because `sleep` uses a real timer, so fake it. ".match(/\S+ /g);
const replies = {
  prose: [...cycle([...cycle(sentence, 52), "\n\n"], DELTAS - 1), END],
  "one code block": [
    "```ts\n",
    ...cycle(["const ", "wait ", "= ", "backoff(", "3, ", '"ms"', "); ", "// again\n"], DELTAS - 2),
    `${END}\n\`\`\``,
  ],
};

export const stream = inWindow({}, async function* ({ model, bare, probe, openPanel }) {
  const panel = await openPanel();
  await timedTurn(panel, model);
  let lastDeltaAt;
  bare.messages.on("item/agentMessage/delta", () => (lastDeltaAt = performance.now()));

  for (const [kind, deltas] of Object.entries(replies)) {
    const longest = { webview: 0, host: 0 };
    const [ours, baseline] = await medians(
      3,
      async () => {
        await panel.newThread();
        model.script(say(deltas));
        await panel.composer.fill("Stream.");
        await pauseBeforeSend();
        const longestInWebview = await panel.watchTasks();
        await probe("watchTasks");
        await panel.press("Enter");
        const paintedAt = await panel.shows(END);
        await panel.turnEnded();
        longest.host = Math.max(longest.host, await probe("longestTask"));
        longest.webview = Math.max(longest.webview, await longestInWebview());
        return paintedAt - epoch(model.last.receivedAt);
      },
      async () => {
        const threadId = await bare.startThread();
        model.script(say(deltas));
        await pauseBeforeSend();
        await bare.turn(threadId, "Stream.");
        return lastDeltaAt - model.last.receivedAt;
      },
    );

    const against = { unit: "ms", baseline, of: "bare client", atMost: 1.5 };
    yield ratioRow(`20,000 deltas on screen, ${kind}`, ours, against);
    const limit = { unit: "ms", atMost: 100 };
    yield limitRow("Longest task meanwhile, webview", longest.webview, {
      ...limit,
      note: "0 means under 50",
    });
    yield limitRow("Longest task meanwhile, host", longest.host, limit);
  }
});
