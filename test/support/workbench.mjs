import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectRoot } from "../../scripts/lib/project.mjs";

const themes = {
  dark: { name: "Dark Modern", marker: "vs-dark" },
  light: { name: "Light Modern", marker: "vs" },
  highContrast: { name: "Default High Contrast", marker: "hc-black" },
  highContrastLight: { name: "Default High Contrast Light", marker: "hc-light" },
};

/** Repeats `attempt` until it gives something truthy. */
export async function until(what, attempt, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (let cause; ; await sleep(50)) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`, { cause });
  }
}

/** A VS Code window in a browser page, worked as a user works it. */
export class Workbench {
  constructor(page, profile) {
    this.page = page;
    this.profile = profile;
  }

  async load(url) {
    await this.page.goto(url);
    await this.page.locator(".monaco-workbench .statusbar-item").first().waitFor();
  }

  reload() {
    return this.load(this.page.url());
  }

  /** Runs the palette's entry of exactly this title, such as "Codex Threads: New Thread". */
  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  /** Opens a file by its path in the workspace. */
  async openFile(file) {
    const name = path.basename(file);
    await this.#quickOpen(file, name);
    await this.page.locator(".tab.active", { hasText: name }).first().waitFor();
    // The tab comes first, and keys pressed before the editor has the focus go nowhere.
    await this.page.locator(`.monaco-editor.focused[data-uri$="${encodeURIComponent(name)}"]`).waitFor();
  }

  async #quickOpen(query, label) {
    const input = this.page.locator(".quick-input-box input");
    // `getByText` would also find the highlighted part of a longer label.
    const whole = new RegExp(`^${label.replace(/[^\w ]/g, "\\$&")}$`);
    const row = this.#rows()
      .filter({ has: this.page.locator(".label-name", { hasText: whole }) })
      .first();
    // An open palette does not learn of new entries, and a view that takes the focus closes it.
    await until(`"${label}" in the palette`, async () => {
      if (await input.isVisible()) await input.press("Escape", { timeout: 1000 });
      await this.page.keyboard.press("ControlOrMeta+p");
      await input.fill(query, { timeout: 2000 });
      await row.waitFor({ timeout: 1500 });
      await row.click({ timeout: 5000 });
      return true;
    });
  }

  #rows() {
    return this.page.locator(".quick-input-list .monaco-list-row");
  }

  /** Picks from the quick pick that is open. */
  pick(text) {
    return this.#rows().filter({ hasText: text }).first().click();
  }

  /** At a person's pace, so that the second click meets whatever the first has put under the pointer. */
  async doubleClick(first, second = first) {
    // The clicks of two double clicks are further apart than this.
    await sleep(600);
    await first.hover();
    const boxes = [await first.boundingBox(), await second.boundingBox()];
    for (const [index, { x, y, width, height }] of boxes.entries()) {
      await sleep(index * 200);
      await this.page.mouse.move(x + width / 2, y + height / 2);
      await this.page.mouse.down({ clickCount: index + 1 });
      await this.page.mouse.up({ clickCount: index + 1 });
    }
  }

  notification(text) {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: text });
  }

  async openChat() {
    await this.command("Codex Threads: Open Chat");
    return this.chat();
  }

  /** The frame of the panel on screen: in the side bar, or with "tab" in the editor area. */
  chat(place = "sideBar") {
    const part = this.page.locator(place === "tab" ? ".part.editor" : ".part.sidebar");
    return until(`the panel (${place})`, async () => {
      const area = await part.boundingBox({ timeout: 1000 });
      for (const webview of await this.page.locator("iframe.webview.ready:visible").elementHandles()) {
        const box = await webview.boundingBox();
        const middle = box.x + box.width / 2;
        if (middle < area.x || middle > area.x + area.width) continue;
        const active = await (await webview.contentFrame()).$("#active-frame");
        const frame = await active?.contentFrame();
        if (await frame?.evaluate(() => document.body.innerText.trim())) return frame;
      }
    });
  }

  /** Types a message into the side bar's panel and presses Enter. */
  async send(text) {
    const composer = (await this.chat()).getByLabel("Message Codex", { exact: true });
    await composer.fill(text);
    await composer.press("Enter");
  }

  /** Changes user settings. The editor notices a moment later, so wait for the effect. */
  configure(settings) {
    this.profile.configure(settings);
  }

  /** One of "dark", "light", "highContrast" and "highContrastLight". */
  async setTheme(theme) {
    this.configure({ "workbench.colorTheme": themes[theme].name });
    await this.page.locator(`.monaco-workbench.${themes[theme].marker}`).waitFor();
  }

  async setSideBarWidth(width) {
    const { mouse } = this.page;
    await until(`a side bar of ${width} px`, async () => {
      const bar = await this.page.locator(".part.sidebar").boundingBox();
      if (Math.abs(bar.width - width) <= 1) return true;
      await mouse.move(bar.x + bar.width, bar.y + 15);
      await mouse.down();
      await mouse.move(bar.x + width, bar.y + 15, { steps: 3 });
      await mouse.up();
    });
  }

  /** With LOOK set, writes screenshots/NAME.png, of the window or of the part that a selector names. */
  async screenshot(name, selector) {
    if (!process.env.LOOK) return;
    const subject = selector ? this.page.locator(selector) : this.page;
    await subject.screenshot({ path: path.join(projectRoot, "screenshots", `${name}.png`) });
  }
}
