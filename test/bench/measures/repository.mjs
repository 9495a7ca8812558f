import { medians, ratioRow } from "../figures.mjs";
import { buildRepository } from "../repository.mjs";
import { inWindow, pauseBeforeSend, timedTurnFromHost } from "../rig.mjs";

const ROUNDS = 11;

/** Medians from Send's arrival in the host, and the bare client's in the same repository. */
const inRepository = (fileCount) =>
  inWindow(
    { prepare: ({ sandbox }) => buildRepository(sandbox.workspace, fileCount) },
    async function* (rig) {
      const { model, bare } = rig;
      const panel = await rig.openPanel();
      const ours = async () => (await timedTurnFromHost(panel, rig)).fromHost;
      // No thread is started ahead until the folder has had a message.
      await ours();
      const threadId = await bare.startThread();
      await bare.turn(threadId, "Hello.");
      const [first, later, bareLater] = await medians(
        ROUNDS,
        () => panel.newThread().then(ours),
        ours,
        async () => {
          await pauseBeforeSend();
          const sentAt = await bare.turn(threadId, "Go on.");
          return model.last.receivedAt - sentAt;
        },
      );
      yield { first, later, bareLater };
    },
  )();

export async function* repository() {
  const results = [];
  for (const fileCount of [1000, 100_000])
    for await (const result of inRepository(fileCount)) results.push(result);
  const [small, large] = results;
  const row = (name, figure, atMost) =>
    ratioRow(name, large[figure], { unit: "ms", baseline: small[figure], of: "1,000 files", atMost });
  yield row("Host to request in a repository of 100,000 files, first message", "first", 1.25);
  yield row("Host to request in a repository of 100,000 files, later turns", "later", 1.25);
  yield row("The bare client there, later turns", "bareLater");
}
