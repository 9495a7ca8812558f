import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { gate, patch, say } from "./scriptedModel.mjs";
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

/** A user who types in the files of a window, beside a turn of Codex that does one thing at a time on request. */
export class Typist {
  #reply;

  constructor(editor) {
    this.editor = editor;
    this.page = editor.page;
  }

  at = (name) => path.join(this.editor.sandbox.workspace, name);
  onDisk = (name) => readFileSync(this.at(name), "utf8");
  tab = (name) => this.page.locator(`.tab[data-resource-name="${name}"]`);
  monaco = (name) => this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${name}"]`);
  focused = (name) => this.monaco(name).and(this.page.locator(".focused")).waitFor();
  isDirty = async (name) => (await this.tab(name).and(this.page.locator(".dirty")).count()) > 0;

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async show(name) {
    await this.tab(name).first().click();
    await this.focused(name);
  }

  /** At the end of the first line. */
  async type(text, options) {
    await this.press("Control+Home", "End");
    await this.page.keyboard.type(text, options);
  }

  shows(name, text) {
    return expect.poll(() => textIn(this.monaco(name).first())).toBe(text);
  }

  async saved(name, text) {
    await expect.poll(async () => [this.onDisk(name), await this.isDirty(name)]).toEqual([text, false]);
  }

  /** VS Code keeps an unsaved editor through a reload only once it has backed it up. */
  backedUp(name, text) {
    const isIt = (backup) => backup.split("\n")[0].includes(name) && backup.endsWith(`}\n${text}`);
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
    this.#reply.open(say("Done."));
    this.#reply = undefined;
    const isOpen = (record) => JSON.parse(record).data.open;
    await until("the turn to end", () => !this.#stored("globalStorage", /^changes\.json$/).some(isOpen));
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
