import { cpSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { openEditor } from "../support/editor.mjs";
import { say } from "../support/scriptedModel.mjs";
import { until } from "../support/workbench.mjs";
import { startBareClient } from "./baselines.mjs";
import { epoch } from "./figures.mjs";
import { Panel } from "./panel.mjs";

/** Between the last key of a message and Enter. The baselines wait as long. */
export const pauseBeforeSend = () => sleep(600);

/** Makes a measure of a generator, which is given a window with the probe in it, and a bare client. */
export const inWindow = ({ prepare, ...options }, measure) =>
  async function* (...args) {
    const probeDir = ({ root }) => path.join(root, "editor", "extensions", "bench.probe-1.0.0");
    const editor = await openEditor({
      still: false,
      ...options,
      async prepare(scripted) {
        cpSync(fileURLToPath(new URL("probe", import.meta.url)), probeDir(scripted.sandbox), {
          recursive: true,
        });
        await prepare?.(scripted);
      },
    });
    let bare;
    try {
      const { model, sandbox } = editor;
      bare = await startBareClient(sandbox);
      const port = await until("the probe", () => readFileSync(path.join(probeDir(sandbox), "port"), "utf8"));
      const probe = async (question) => {
        const { value, error } = await (await fetch(`http://127.0.0.1:${port}/${question}`)).json();
        if (error) throw new Error(error);
        return value;
      };
      const openPanel = async () => new Panel(await editor.openChat());
      yield* measure({ editor, model, sandbox, bare, probe, openPanel }, ...args);
    } finally {
      await bare?.close();
      await editor.close();
    }
  };

/** Where the extension stores the data of each workspace folder. */
export const foldersOf = ({ root }) =>
  path.join(root, "editor", "data", "User", "globalStorage", "codex-threads.codex-threads", "folders");

let replies = 0;

/** A whole turn through the panel. Returns the time from Enter to the model's request. */
export async function timedTurn(panel, model, pause = pauseBeforeSend) {
  const reply = `Reply ${++replies}.`;
  model.script(say(reply));
  await panel.composer.fill(`Message ${replies}.`);
  await pause();
  const sentAt = await panel.press("Enter");
  await panel.shows(reply);
  await panel.turnEnded();
  return epoch(model.last.receivedAt) - sentAt;
}

/** The same turn, timed from the key press and from Send's arrival in the extension host. */
export async function timedTurnFromHost(panel, { model, probe }) {
  await probe("watchSends");
  const begunAt = epoch();
  const fromKey = await timedTurn(panel, model);
  const arrivedAt = await probe("sendArrivedAt");
  if (!(arrivedAt > begunAt)) throw new Error("The probe did not see Send arrive.");
  return { fromKey, fromHost: epoch(model.last.receivedAt) - arrivedAt };
}

/** Stores threads through a client of its own, which leaves them unlocked. Each ends with "End of TITLE." */
export async function seedThreads({ model, sandbox }, titles, { turns, itemsPerTurn }) {
  const bare = await startBareClient(sandbox);
  for (const title of titles) {
    const threadId = await bare.startThread();
    for (let turn = 1; turn <= turns; turn++) {
      const step = (index) =>
        say(`Step ${turn}.${index} changes \`retry.ts\`, so that **the timer** is faked.`);
      const steps = Array.from({ length: itemsPerTurn - 2 }, (_, index) => step(index));
      model.script([...steps, say(turn === turns ? `End of ${title}.` : "Done.")]);
      await bare.turn(threadId, turn === 1 ? title : "Go on.");
      model.requests.length = 0;
    }
  }
  await bare.close();
}
