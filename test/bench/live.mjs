import { randomBytes } from "node:crypto";
import { homedir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { openEditor } from "../support/editor.mjs";
import { until } from "../support/workbench.mjs";
import { startBareClient } from "./baselines.mjs";
import { amount, median, printTable } from "./figures.mjs";
import { Panel } from "./panel.mjs";
import { pauseBeforeSend } from "./rig.mjs";

const ROUNDS = 3;
const PROFILES = ["standard", "lean"];
const PROMPT = "Reply with the one word: ready. Use no tools.";
/** Rounded up from the size of a standard first request. */
const TOKENS_PER_TURN = 15_000;
const TURN_TIMEOUT_MS = 180_000;

/** Compares the prompt profiles on the user's own account. False if they decline. */
export async function compareLive() {
  const codexHome = process.env.CODEX_HOME ?? path.join(homedir(), ".codex");
  const turns = ROUNDS * PROFILES.length;
  console.log(`This sends ${turns} one-line messages to the model and account set up in ${codexHome}.
That spends about ${amount(turns * TOKENS_PER_TURN, "input tokens")}, more with MCP servers or a global AGENTS.md,
and a few output tokens. Its ${turns} threads are deleted afterwards.
Type "yes" to go on.`);
  if (!(await agrees())) {
    console.log("Nothing was sent.");
    return false;
  }

  const env = { ...process.env, HOME: homedir(), CODEX_HOME: codexHome };
  const editor = await openEditor({
    still: false,
    env,
    // This editor can use the account, so other users of the machine must not get in.
    password: randomBytes(16).toString("hex"),
    // Read-only threads leave no trust entry in the user's config.
    settings: { "codexThreads.access": "ask" },
  });
  const samples = Object.fromEntries(PROFILES.map((profile) => [profile, []]));
  try {
    const panel = new Panel(await editor.openChat());
    for (let round = 0; round < ROUNDS; round++) {
      for (const profile of PROFILES) samples[profile].push(await liveTurn(panel, profile));
    }
  } finally {
    // Its Codex holds the threads until it has ended.
    await editor.server.stop();
    await deleteThreads({ workspace: editor.sandbox.workspace, env }).finally(editor.close);
  }

  const rows = Object.keys(samples.standard[0]).map((name) => {
    const [standard, lean] = PROFILES.map((profile) =>
      median(samples[profile].map((sample) => sample[name])),
    );
    return [
      name,
      amount(standard, ""),
      amount(lean, ""),
      standard ? `${(lean / standard).toFixed(2)} ×` : "",
    ];
  });
  printTable([`Median of ${ROUNDS}`, "Standard", "Lean", "Ratio"], rows);
  return true;
}

async function agrees() {
  for await (const line of createInterface({ input: process.stdin })) {
    return line.trim().toLowerCase() === "yes";
  }
  return false;
}

/** The figures that the panel shows under a first turn. */
async function liveTurn(panel, profile) {
  const { frame } = panel;
  await panel.newThreadWith(profile).catch(async (cause) => {
    throw new Error(`The panel is not ready. It says:\n${await frame.locator("body").innerText()}`, {
      cause,
    });
  });
  await panel.composer.fill(PROMPT);
  await pauseBeforeSend();
  await panel.press("Enter");
  const end = frame.locator(".row-turn");
  await end.waitFor({ timeout: TURN_TIMEOUT_MS });
  await panel.turnEnded();
  const stats = end.getByTitle("Show the tokens and the speed");
  await stats.click({ timeout: 5000 }).catch(async (cause) => {
    throw new Error(`The turn failed: ${await end.innerText()}`, { cause });
  });

  const fact = (label) => end.locator(`dt:text-is("${label}") + dd`).innerText();
  const [, time, unit] = /([\d.]+) (ms|s|min)/.exec(await fact("First token"));
  const count = async (label) => Number((await fact(label)).replace(/\D/g, ""));
  return {
    "First token, ms": time * { ms: 1, s: 1000, min: 60_000 }[unit],
    "Input tokens": await count("Input tokens"),
    "Cached among them": await count("Of those, cached"),
    "Output tokens": await count("Output tokens"),
  };
}

/** Only those of the scratch folder, which nobody else has used. */
async function deleteThreads(place) {
  const bare = await startBareClient(place);
  try {
    const { data } = await bare.request("thread/list", { cwd: place.workspace, modelProviders: [] });
    for (const { id } of data.filter(({ cwd }) => cwd === place.workspace)) {
      await until(
        `thread ${id} to be deleted`,
        () => bare.request("thread/delete", { threadId: id }),
        15_000,
      );
    }
  } finally {
    await bare.close();
  }
}
