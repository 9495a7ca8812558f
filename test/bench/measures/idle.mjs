import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageFile, projectRoot } from "../../../scripts/lib/project.mjs";
import { descendantsOf } from "../../support/processTable.mjs";
import { amount, limitRow, median } from "../figures.mjs";
import { inWindow, timedTurn } from "../rig.mjs";

const SETTLE_MS = 5000;
const SPELLS = 5;
const SPELL_MS = 4000;

/** Linux's `ps` counts whole seconds only. Its own figures are in hundredths. */
function cpuMs({ pid, cpuSeconds }) {
  if (process.platform !== "linux") return cpuSeconds * 1000;
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** Runs in every frame, before its own scripts. */
function countWakeUps() {
  window.wakeUps = 0;
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"]) {
    const schedule = window[name].bind(window);
    window[name] = (callback, ...rest) =>
      schedule((...args) => (window.wakeUps++, callback(...args)), ...rest);
  }
}

const files = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`src/${n % 10}/${n}.txt`, "text\n"]));

export const idle = inWindow(
  { files, env: { PROBE_COUNTS: "1" } },
  async function* ({ editor, model, probe, openPanel }) {
    await probe("activate");
    await sleep(2000);
    const activation = await probe("counts");
    yield limitRow("Processes started by activation", activation.processes, { atMost: 0 });
    yield limitRow("Folders listed by activation", activation.scans, { atMost: 0 });

    await editor.page.addInitScript(countWakeUps);
    const panel = await openPanel();
    await timedTurn(panel, model);
    await sleep(SETTLE_MS);

    async function read() {
      const counts = await probe("counts");
      const codexMs = descendantsOf(counts.pid).reduce((sum, each) => sum + cpuMs(each), 0);
      return { ...counts, codexMs, wakeUps: await panel.frame.evaluate(() => window.wakeUps) };
    }
    const before = await read();
    if (!(before.processes && before.scans && before.timers && before.wakeUps)) {
      throw new Error(
        `A counter missed a whole turn, so its zero would mean nothing: ${JSON.stringify(before)}`,
      );
    }
    // A median over short spells leaves out the garbage collection that follows a turn.
    const readings = [before];
    while (readings.length <= SPELLS) readings.push(await sleep(SPELL_MS).then(read));
    const share = (name) =>
      median(readings.slice(1).map((now, index) => (100 * (now[name] - readings[index][name])) / SPELL_MS));
    const growth = (name) => readings.at(-1)[name] - before[name];

    const [host, codex] = [share("cpuMs"), share("codexMs")];
    const note = `whole extension host ${amount(host, "%")}, Codex ${amount(codex, "%")}`;
    yield limitRow("Idle, share of a core", host + codex, { unit: "%", atMost: 1, note });
    const timers = growth("timers") + growth("wakeUps");
    yield limitRow(`Idle, our timers fired in ${(SPELLS * SPELL_MS) / 1000} s (host and webview)`, timers, {
      atMost: 0,
    });

    const kilobytes = (file) => statSync(path.resolve(projectRoot, file)).size / 1000;
    const bundle = kilobytes("dist/webview.js") + kilobytes("dist/webview.css");
    yield limitRow("Webview bundle, script and styles", bundle, { unit: "kB", atMost: 550 });
    yield limitRow("Package", kilobytes(packageFile), { unit: "kB", atMost: 4000 });
  },
);
