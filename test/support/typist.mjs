import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { gate, patch, say } from "./scriptedModel.mjs";
import { openSharedEditor } from "./sharedEditor.mjs";
import { until } from "./workbench.mjs";

/** Monaco keeps its lines in no particular order. */
export const textIn = (monaco) =>
  monaco
    .locator(".view-lines")
    .first()
    .evaluate((view) =>
      [...view.children]
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => line.textContent.replaceAll("\u00a0", " "))
        .join("\n"),
    );

/** The user types at the end of the first line, and Codex changes the third. */
export const text = (typed = "", codex = "old") => `mine${typed}\nbetween\n${codex}\nend\n`;
const names = Array.from({ length: 40 }, (_, n) => `file${n + 10}.txt`);

/** A user who types in the files of a window, beside a turn of Codex that does one thing at a time on request. */
export class Typist {
  #reply;
  #unused = [...names];

  static async atWork() {
    const editor = await openSharedEditor({
      files: Object.fromEntries(names.map((name) => [name, text()])),
      settings: {
        "codexThreads.saveBeforeTurn": "never",
        "editor.quickSuggestions": { other: "off" },
        "workbench.editor.enablePreview": false,
        "git.enabled": false,
      },
    });
    await editor.reset();
    return new Typist(editor);
  }

  constructor(editor) {
    this.editor = editor;
    this.page = editor.page;
  }

  at = (name) => path.join(this.editor.sandbox.workspace, name);
  onDisk = (name) => readFileSync(this.at(name), "utf8");
  tab = (name) => this.page.locator(`.tab[data-resource-name="${name}"]`);
  monaco = (name) => this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${name}"]`);
  focused = (name) => this.monaco(name).and(this.page.locator(".focused")).waitFor();
  refusal = () => this.editor.notification("The content of the file is newer");
  isDirty = async (name) => (await this.tab(name).and(this.page.locator(".dirty")).count()) > 0;

  /** Opens files that no test has used yet, each in a tab. */
  async open(count, content) {
    const fresh = this.#unused.splice(0, count);
    for (const name of fresh) {
      if (content) writeFileSync(this.at(name), content);
      await this.editor.openFile(name);
    }
    return fresh;
  }

  /** One file, with an unsaved edit and a change by Codex merged into it. */
  async openMerged() {
    const [name] = await this.open(1);
    await this.type("1");
    await this.patch(name, "old", "newer");
    await this.shows(name, text("1", "newer"));
    return name;
  }

  /** Closes every tab after a test, and fails it if the editor has refused a save. */
  async tidyUp({ failed }) {
    this.editor.link.delayMs = 0;
    const refusals = await this.refusal().count();
    await this.#closeAll({ discard: failed || refusals > 0 });
    expect(refusals).toBe(0);
  }

  async #closeAll({ discard }) {
    const tabs = () => this.page.locator(".tab").count();
    if (discard) {
      while ((await tabs()) > 0) await this.editor.command("View: Revert and Close Editor");
      await this.editor.command("Notifications: Clear All Notifications");
    } else await this.press("Control+k", "w");
    await expect.poll(tabs).toBe(0);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async show(name) {
    await this.tab(name).first().click();
    await this.focused(name);
  }

  /** At the end of the first line. */
  async type(keys) {
    await this.press("Control+Home", "End");
    await this.page.keyboard.type(keys);
  }

  shows(name, content) {
    return expect.poll(() => textIn(this.monaco(name).first())).toBe(content);
  }

  async saved(name, content) {
    await expect.poll(async () => [this.onDisk(name), await this.isDirty(name)]).toEqual([content, false]);
  }

  /** VS Code keeps an unsaved editor through a reload only once it has backed it up. */
  backedUp(name, content) {
    const isIt = (backup) => backup.split("\n")[0].includes(name) && backup.endsWith(`}\n${content}`);
    return until(`a backup of ${name}`, () => this.#stored("Backups", /./).some(isIt));
  }

  /** Returns once Codex has done it, whatever the editor has heard. */
  async codex(step) {
    const { model } = this.editor;
    const [asked, reply] = [model.requests.length, this.#reply];
    this.#holdNextReply();
    reply.open(step);
    await expect.poll(() => model.requests.length, { interval: 5 }).toBeGreaterThan(asked);
  }

  patch(name, from, to) {
    return this.codex(
      patch(`*** Update File: ${name}`, "@@", `-${from}`, ...to.split("\n").map((line) => `+${line}`)),
    );
  }

  async startTurn() {
    if (this.#reply) return;
    const { model } = this.editor;
    const asked = model.requests.length;
    this.#holdNextReply();
    await this.editor.send("Go on.");
    await until("the turn to start", () => model.requests.length > asked);
  }

  /** Returns once the extension has stored its whole record of the turn, whatever the window has heard. */
  async endTurn() {
    await until("the turn to be logged", () => this.#isLoggedAsBusy());
    this.#reply.open(say("Done."));
    this.#reply = undefined;
    await until("the turn to end", () => !this.#isLoggedAsBusy());
  }

  #isLoggedAsBusy() {
    return this.#stored("globalStorage", /^history\.jsonl$/).some((log) => {
      // The first line names the format, and the last is empty or still being written.
      const lines = log.split("\n").slice(1, -1).filter(Boolean);
      return lines.flatMap((line) => JSON.parse(line)).findLast(({ kind }) => kind === "window")?.busy;
    });
  }

  /** The texts of the files of this name, anywhere below a folder of the editor's own. */
  #stored(folder, name) {
    const dir = path.join(this.editor.profile.dir, "data", "User", folder);
    return readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && name.test(entry.name))
      .map((entry) => readFileSync(path.join(entry.parentPath, entry.name), "utf8"));
  }

  #holdNextReply() {
    const reply = (this.#reply = gate());
    this.editor.model.script(() => reply);
  }
}
