import { onTestFinished } from "vitest";
import { Automation } from "../../src/automation/automation";
import { scriptedSandbox } from "./server";
import { openSession } from "./session";

/** `openSession`, with the window's automation. `automationHost` replaces what that gets from the editor. */
export async function openAutomated(sandbox, { automationHost, ...options } = {}) {
  const window = await openSession(sandbox, options);
  const { session, settings, clock } = window;
  const host = {
    checkSettings: () => ({ rounds: 5, timeLimitMs: 60_000, ...settings.check }),
    notificationAddress: async () => settings.notificationAddress,
    ...automationHost,
  };
  const automation = await Automation.open(session, host, options.host?.clock ?? clock);
  let disposal;
  const close = () => (disposal ??= automation.dispose().then(window.close));
  onTestFinished(close);
  return { ...window, automation, close };
}

/** `startChat`, with the window's automation. */
export async function startAutomated({ settings, server, host, automationHost, ...sandboxOptions } = {}) {
  const { model, sandbox } = await scriptedSandbox(sandboxOptions);
  const window = await openAutomated(sandbox, { settings, server, host, automationHost });
  return { model, sandbox, ...window, chat: await window.show() };
}
