import { medians, ratioRow } from "../figures.mjs";
import { inWindow, pauseBeforeSend } from "../rig.mjs";

const FILES = 100_000;
const ROUNDS = 7;

const manyFiles = ({ sandbox }) =>
  sandbox.write(
    Object.fromEntries(
      Array.from({ length: FILES }, (_, n) => [
        `packages/pkg-${n % 100}/part-${n % 5000}/module-${n}.ts`,
        "",
      ]),
    ),
  );

export const mention = inWindow({ prepare: manyFiles }, async function* ({ bare, sandbox, openPanel }) {
  const panel = await openPanel();
  const name = (round) => `module-7777${round}`;
  const ours = async (round) => {
    await panel.composer.fill("");
    await panel.composer.pressSequentially(`@${name(round).slice(0, -1)}`, { delay: 100 });
    await pauseBeforeSend();
    const pressedAt = await panel.press(String(round));
    return (await panel.suggests(name(round))) - pressedAt;
  };
  const oneSearch = async (round) => {
    const askedAt = performance.now();
    await bare.request("fuzzyFileSearch", { query: name(round), roots: [sandbox.workspace] });
    return performance.now() - askedAt;
  };
  const [time, baseline] = await medians(ROUNDS, ours, oneSearch);
  yield ratioRow("Key to @ suggestions, 100,000 files", time, { unit: "ms", baseline, of: "a bare search" });
});
