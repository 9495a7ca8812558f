import { copiesOf, inputTexts } from "../../support/scriptedModel.mjs";
import { limitRow, median, medians, percentile, ratioRow } from "../figures.mjs";
import { inWindow, pauseBeforeSend, timedTurn, timedTurnFromHost } from "../rig.mjs";

const ROUNDS = 11;
const QUIET_TURNS = 50;

/** At scale 1: 20 context files, 50 skills and 1,000 other files. */
function workspace(scale) {
  const many = (count, file) => Array.from({ length: count * scale }, (_, index) => file(index));
  return Object.fromEntries([
    ...many(20, (n) => [
      `.agents/context/note-${n}.md`,
      `Note <${n}>\n${"Keep functions small.\n".repeat(15)}`,
    ]),
    ...many(50, (n) => [
      `.agents/skills/task-${n}/SKILL.md`,
      `---\nname: task-${n}\ndescription: Does task ${n}.\n---\n${"Follow this step.\n".repeat(40)}`,
    ]),
    ...many(1000, (n) => [`src/part-${n % 100}/file-${n}.txt`, `Line of file ${n}.\n`.repeat(100)]),
  ]);
}

/** Medians for later turns: ours, from the key and from the host, and the bare client's in the same workspace. */
async function laterTurns(rig, panel, scale) {
  const { model, bare } = rig;
  const threadId = await bare.startThread();
  await bare.turn(threadId, "Hello.");
  await timedTurn(panel, model);
  if (copiesOf(model.last, "Keep functions small.") !== 20 * scale * 15) {
    throw new Error("The context files did not all reach the model, so the figures would mean nothing.");
  }
  const fromHost = [];
  const [ours, baseline] = await medians(
    ROUNDS,
    async () => {
      const times = await timedTurnFromHost(panel, rig);
      fromHost.push(times.fromHost);
      return times.fromKey;
    },
    async () => {
      await pauseBeforeSend();
      const sentAt = await bare.turn(threadId, "Go on.");
      return model.last.receivedAt - sentAt;
    },
  );
  return { ours, fromHost: median(fromHost), baseline };
}

/** The bytes that quiet turns add to a request, beyond the messages and their replies. */
async function bytesSentAgain(panel, model) {
  await timedTurn(panel, model);
  const before = model.last.input.length;
  for (let turn = 0; turn < QUIET_TURNS; turn++) await timedTurn(panel, model, () => undefined);
  const added = inputTexts(model.last).slice(before);
  return Buffer.byteLength(added.filter((text) => !/^(Message|Reply) \d+\.$/.test(text)).join(""));
}

export async function* context() {
  let usual;
  yield* inWindow({ files: workspace(1) }, async function* (rig) {
    const panel = await rig.openPanel();
    const { ours, fromHost, baseline } = await laterTurns(rig, panel, 1);
    usual = ours;
    const name = "Send to request, later turns (20 context files, 50 skills, 1,000 files)";
    yield ratioRow(name, ours, { unit: "ms", baseline, of: "bare client", atMost: 2 });
    yield ratioRow("The same, from Send's arrival in the host", fromHost, {
      unit: "ms",
      baseline,
      of: "bare client",
      atMost: 1.5,
    });
    const preparing = percentile(await panel.preparingTimes(ROUNDS), 0.5);
    yield limitRow("Of ours, in the host before turn/start", preparing, { unit: "ms" });
    const again = await bytesSentAgain(panel, rig.model);
    yield limitRow(`Context sent again over ${QUIET_TURNS} unchanged turns`, again, {
      unit: "bytes",
      atMost: 0,
    });
  })();

  yield* inWindow({ files: workspace(10) }, async function* (rig) {
    const { ours, baseline } = await laterTurns(rig, await rig.openPanel(), 10);
    const name = "Send to request, later turns, ten times each";
    yield ratioRow(name, ours, { unit: "ms", baseline: usual, of: "ours at a tenth", atMost: 5 });
    yield ratioRow(name, ours, { unit: "ms", baseline, of: "bare client" });
  })();
}
