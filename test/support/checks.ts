import { endingOf } from "../../src/session/alerts";
import { startAutomated } from "./automation";
import { writeFiles } from "./sandbox.mjs";
import { run, say } from "./scriptedModel.mjs";

export const IS_FIXED = 'grep -q fixed a.txt || { echo "expected fixed, got $(cat a.txt)" >&2; exit 3; }';
/** Says that it has begun, and waits for the test to let it go on. */
export const GATED = "echo begun; until [ -e go.log ]; do sleep 0.02; done";
export const write = (text) => [run(`echo ${text} > a.txt`), say("All tests pass now.")];

export function drive(window, chat) {
  const check = window.automation.checks.of(chat.thread);
  const endings = [];
  chat.thread.onEvent((event) => endings.push(...[endingOf(event, chat.thread) ?? []].flat()));
  const over = () => chat.until(() => !chat.thread.status.hasMoreToDo && !chat.thread.status.working);
  return {
    check,
    endings,
    over,
    begun: () => chat.until(() => check.view.running?.output.includes("begun")),
    feet: () => chat.rowsOf("turn").map((row) => row.check),
    byHand: async () => (check.run(), await over(), check.view.latest),
    task: async (text = "Fix it.") => (await chat.send(text), over()),
  };
}

/** A thread on screen with this check, in a folder whose `a.txt` is broken. */
export async function startChecked(command, options?) {
  const window = await startAutomated({
    files: { "a.txt": "broken\n", ".gitignore": "*.log\n" },
    ...options,
  });
  const driver = drive(window, window.chat);
  await driver.check.set(command);
  const { workspace } = window.sandbox;
  return { ...window, ...driver, workspace, go: () => writeFiles(workspace, { "go.log": "" }) };
}
