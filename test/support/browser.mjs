import { chromium } from "playwright-core";
import { findChromium } from "./programs.mjs";

/** A headless Chromium that can reach nothing but loopback. */
export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  const context = await browser.newContext({
    viewport: { width: 1400, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(60_000);
  return { page: await context.newPage(), close: () => browser.close() };
}
