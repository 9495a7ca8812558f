import { codexExec } from "../baselines.mjs";
import { medians, ratioRow } from "../figures.mjs";
import { inWindow, pauseBeforeSend, timedTurn } from "../rig.mjs";

export const first = inWindow({}, async function* ({ model, sandbox, openPanel }) {
  const panel = await openPanel();
  // No thread is started ahead until the folder has had a message.
  const firstEver = await timedTurn(panel, model);

  const [ours, baseline] = await medians(
    7,
    async () => {
      await panel.newThread();
      return timedTurn(panel, model);
    },
    async () => {
      await pauseBeforeSend();
      const startedAt = await codexExec(sandbox, "Hello.");
      return model.last.receivedAt - startedAt;
    },
  );

  const exec = { unit: "ms", baseline, of: "codex exec" };
  yield ratioRow("Send to request, a thread's first message", ours, { ...exec, atMost: 1 });
  yield ratioRow("The same, a folder's very first (one sample)", firstEver, exec);
});
