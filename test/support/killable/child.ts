// The process behind `startKillableWindow`.
import { openSession } from "../session";
import { actions } from "./actions";
import { countSteps } from "./steps";

const all = { ...actions, close: ({ close }) => close(), dieSoon: (_, steps) => void countSteps(steps) };
let opening;

process.on("disconnect", () => process.exit());
process.on("message", async ({ id, name, args = [], killAt }) => {
  try {
    let steps = name === "recover" ? countSteps(killAt) : undefined;
    const window = await (opening ??= openSession(JSON.parse(process.argv[2])));
    if (killAt !== undefined) steps ??= countSteps(killAt);
    const result = await all[name](window, ...args);
    process.send({ id, result, steps, reports: window.reports.splice(0) });
  } catch (error) {
    process.send({ id, error: error.stack });
  } finally {
    if (killAt !== undefined) countSteps();
  }
});
