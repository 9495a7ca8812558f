import { setTimeout as sleep } from "node:timers/promises";
import { ratioRow } from "../figures.mjs";
import { inWindow, seedThreads } from "../rig.mjs";

// More than stay in memory, so that each switch loads one thread and unloads another.
const titles = Array.from({ length: 10 }, (_, index) => `Thread ${index}`);
const prepare = (scripted) => seedThreads(scripted, titles, { turns: 1, itemsPerTurn: 50 });

export const heap = inWindow({ prepare }, async function* ({ editor, probe, openPanel }) {
  const panel = await openPanel();
  const devTools = await editor.page.context().newCDPSession(editor.page);
  let switches = 0;

  async function megabytesAfter(total) {
    while (switches < total) await panel.openThread(titles[switches++ % titles.length]);
    await sleep(1000);
    await devTools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await devTools.send("Runtime.getHeapUsage");
    return { host: (await probe("heap")) / 1e6, page: usedSize / 1e6 };
  }

  const [early, late] = [await megabytesAfter(20), await megabytesAfter(200)];
  const against = { unit: "MB", of: "after 20", atMost: 1.2 };
  const name = "Heap after 200 thread switches";
  yield ratioRow(`${name}, extension host`, late.host, { ...against, baseline: early.host });
  // In a browser the webview shares its heap with the workbench.
  yield ratioRow(`${name}, webview and workbench`, late.page, { ...against, baseline: early.page });
});
