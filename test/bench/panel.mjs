import { until } from "../support/workbench.mjs";

/** The panel, with clocks that run inside its page: a round trip to the browser would blur them. */
export class Panel {
  constructor(frame) {
    this.frame = frame;
    this.composer = frame.getByLabel("Message Codex", { exact: true });
  }

  // By attribute, because a search by role or label walks the whole page and would show in the figures.
  button(label) {
    return this.frame.locator(`button[aria-label="${label}"]`);
  }

  /** Returns the time of the key press, since 1970. */
  async press(key) {
    await this.frame.evaluate(() => {
      const note = ({ timeStamp }) => (window.pressedAt = performance.timeOrigin + timeStamp);
      window.addEventListener("keydown", note, { capture: true, once: true });
    });
    await this.frame.page().keyboard.press(key);
    return this.frame.evaluate(() => window.pressedAt);
  }

  /** Returns the time, since 1970, of the first paint with this text in one of the last rows. */
  shows(text) {
    return this.#painted("[role=log] [data-row]", -3, text);
  }

  /** The same for the first suggestion. */
  suggests(text) {
    return this.#painted(".suggestions li:first-child", 0, text);
  }

  async #painted(selector, from, text) {
    const painted = await this.frame.waitForFunction(
      ([selector, from, text]) => {
        const boxes = [...document.querySelectorAll(selector)].slice(from);
        if (!boxes.some((box) => box.textContent.includes(text))) return false;
        // This runs just before a paint, and a timer just after it.
        return {
          at: new Promise((done) => setTimeout(() => done(performance.timeOrigin + performance.now()))),
        };
      },
      [selector, from, text],
      { polling: "raf" },
    );
    const at = await painted.evaluate(({ at }) => at);
    await painted.dispose();
    return at;
  }

  /** Our own part of the wait in the last turns, as their details give it. */
  async preparingTimes(count) {
    await this.frame.locator(".stats").evaluateAll((buttons) => buttons.forEach((button) => button.click()));
    return (await this.frame.locator(".facts dd:nth-of-type(2)").allInnerTexts())
      .slice(-count)
      .map(parseFloat);
  }

  turnEnded() {
    return this.button("Stop").waitFor({ state: "detached" });
  }

  async newThread() {
    await this.button("New thread").click();
    await this.frame.locator("[role=log] [data-row]").first().waitFor({ state: "detached" });
  }

  /** Starts a thread with this prompt profile, whatever the setting says. */
  async newThreadWith(profile) {
    await this.newThread();
    const menu = this.button("Attachments and modes");
    const lean = this.frame.locator("[role=menuitemcheckbox]", { hasText: "Lean prompt" });
    const wanted = String(profile === "lean");
    await menu.click();
    if ((await lean.getAttribute("aria-checked")) !== wanted) {
      await lean.click();
      await menu.click();
      await lean.and(this.frame.locator(`[aria-checked=${wanted}]`)).waitFor();
    }
    await lean.press("Escape");
  }

  /** Opens a seeded thread from History. Returns the time from the click to the paint of its end. */
  async openThread(title) {
    const entry = this.frame.locator(`[aria-label=Threads] button[title="${title}"]`);
    const click = (button) => (button.click(), performance.timeOrigin + performance.now());
    // The switch before this one ends by focusing the composer, which closes History if we are quicker.
    const clickedAt = await until(`${title} in History`, async () => {
      await this.frame.locator('button[aria-label^="History"]').dispatchEvent("click");
      return entry.evaluate(click, undefined, { timeout: 1000 });
    });
    return (await this.shows(`End of ${title}.`)) - clickedAt;
  }

  /** Returns a function that ends the watch, and gives the longest task. The browser reports none under 50 ms. */
  async watchTasks() {
    const watch = await this.frame.evaluateHandle(() => {
      const tasks = [];
      const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
      observer.observe({ type: "longtask" });
      return { tasks, observer };
    });
    return () =>
      watch.evaluate(({ tasks, observer }) => {
        tasks.push(...observer.takeRecords());
        observer.disconnect();
        return Math.max(0, ...tasks.map(({ duration }) => duration));
      });
  }

  /** Types into the composer. Returns the time from each key to the paint after it. */
  async typeTimed(text) {
    const watch = await this.frame.evaluateHandle(() => {
      const paints = [];
      const note = ({ timeStamp }) => {
        const painted = (done) => setTimeout(() => done(performance.now() - timeStamp));
        paints.push(new Promise((done) => requestAnimationFrame(() => painted(done))));
      };
      window.addEventListener("keydown", note, true);
      return { paints, note };
    });
    await this.composer.pressSequentially(text, { delay: 50 });
    return watch.evaluate(({ paints, note }) => {
      window.removeEventListener("keydown", note, true);
      return Promise.all(paints);
    });
  }
}
