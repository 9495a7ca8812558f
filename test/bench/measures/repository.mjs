import { medians, ratioRow } from "../figures.mjs";
import { buildRepository } from "../repository.mjs";
import { inWindow, pauseBeforeSend, timedTurnFromHost } from "../rig.mjs";

const ROUNDS = 11;

const inRepository = (fileCount, measure) =>
  inWindow({ prepare: ({ sandbox }) => buildRepository(sandbox.workspace, fileCount) }, measure);

/** Each times one message: a thread's first, a later one, and a later one of the bare client's. */
async function samplersFor(rig) {
  const { model, bare } = rig;
  const panel = await rig.openPanel();
  const ours = async () => (await timedTurnFromHost(panel, rig)).fromHost;
  // No thread is started ahead until the folder has had a message.
  await ours();
  const threadId = await bare.startThread();
  await bare.turn(threadId, "Hello.");
  const bareTurn = async () => {
    await pauseBeforeSend();
    const sentAt = await bare.turn(threadId, "Go on.");
    return model.last.receivedAt - sentAt;
  };
  return [() => panel.newThread().then(ours), ours, bareTurn];
}

const rows = [
  ["Host to request in a repository of 100,000 files, first message", 1.25],
  ["Host to request in a repository of 100,000 files, later turns", 1.25],
  ["The bare client there, later turns"],
];

/** Both windows are open at once, so that they can take turns. */
export const repository = inRepository(100_000, (large) =>
  inRepository(1000, async function* (small) {
    const times = await medians(ROUNDS, ...(await samplersFor(large)), ...(await samplersFor(small)));
    for (const [index, [name, atMost]] of rows.entries()) {
      const baseline = times[rows.length + index];
      yield ratioRow(name, times[index], { unit: "ms", baseline, of: "1,000 files", atMost });
    }
  })(),
);
