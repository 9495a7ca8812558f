import { chromium } from "playwright-core";
import { findChromium } from "./programs.mjs";

/** A headless Chromium that can reach nothing but loopback. A `still` one saves work on animation and garbage. */
export async function openBrowser({ still = true, timeZone } = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-quic",
      ...(still ? ["--js-flags=--min-semi-space-size=64"] : []),
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const context = await browser.newContext({
    reducedMotion: still ? "reduce" : undefined,
    timezoneId: timeZone,
    viewport: { width: 1400, height: 900 },
    // On loopback, compressing the editor's scripts costs seconds and saves nothing.
    extraHTTPHeaders: { "Accept-Encoding": "identity" },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(60_000);
  return { page: await context.newPage(), close: () => browser.close() };
}
