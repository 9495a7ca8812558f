import { isDeepStrictEqual } from "node:util";
import { Emitter } from "../base/emitter";
import type { Tasks } from "../base/tasks";
import type { CodexConfig } from "../protocol/config";
import type { Connection } from "../server/connection";
import { RequestRefused } from "../server/errors";
import { type AccessRules, readRules } from "./accessRules";
import { ConfigFiles } from "./configFiles";

/** How Codex names the settings that an organisation keeps online for its ChatGPT accounts. */
export const isAboutCloudConfig = (text: string): boolean => /cloud config (bundle|fragment)/i.test(text);

const nextStep = {
  configFile: "Fix config.toml, then try again.",
  cloudConfig:
    "Codex could not load your organisation's settings. Check your connection, restart Codex, then try again.",
};

/** Nothing may be sent: Codex would fall back to its defaults, and so to another provider. */
export class BrokenConfig extends Error {
  readonly source: keyof typeof nextStep;

  constructor(readonly detail: string) {
    const source = isAboutCloudConfig(detail) ? "cloudConfig" : "configFile";
    super(nextStep[source]);
    this.source = source;
  }
}

/** The one copy of Codex's config for a checkout: the user's, the project's and an organisation's together. */
export class Config {
  /** From the last read that worked. It stays the same object for as long as the config does not change. */
  rules: AccessRules | undefined;
  /** Set while the config cannot be read. */
  problem: BrokenConfig | undefined;
  readonly files = new ConfigFiles();
  private readonly didChange;
  readonly onChange;
  private lastRead: { connection: Connection; rules: Promise<AccessRules> } | undefined;
  /** The stamp of the files just before `lastRead`, for as long as a message may go by that read. */
  private reusableAt: string | undefined;
  private readsBegun = 0;
  private newestFinished = 0;

  constructor(
    private readonly root: string,
    tasks: Tasks,
  ) {
    this.didChange = new Emitter(tasks);
    this.onChange = this.didChange.event;
  }

  get values(): CodexConfig | undefined {
    return this.rules?.config;
  }

  /** Asks Codex again, since it gives no signal when a config file changes. Rejects with `BrokenConfig`. */
  read(connection: Connection): Promise<AccessRules> {
    this.reusableAt = this.files.stamp([this.root]);
    this.lastRead = { connection, rules: this.fetch(connection) };
    return this.lastRead.rules;
  }

  /**
   * Goes by the read that was made while the message was typed, if no config file has changed since. A read serves
   * one message only, because what an organisation sets online or on the device has no file to check.
   */
  readForMessage(connection: Connection): Promise<AccessRules> {
    const unchanged = this.reusableAt === this.files.stamp([this.root]);
    const rules = unchanged ? this.recent(connection) : this.read(connection);
    this.expire();
    return rules;
  }

  /** The config may have changed in a way that no file shows. */
  expire(): void {
    this.reusableAt = undefined;
  }

  /** The outcome of the latest `read`, for a step that comes right after one. */
  recent(connection: Connection): Promise<AccessRules> {
    return this.lastRead?.connection === connection ? this.lastRead.rules : this.read(connection);
  }

  /** A new server is starting, which may not have the old one's problem. */
  forgetProblem(): void {
    this.keep(this.newestFinished, this.rules, undefined);
  }

  private async fetch(connection: Connection): Promise<AccessRules> {
    const number = ++this.readsBegun;
    let rules: AccessRules;
    try {
      const read = await readRules(connection, this.root);
      this.files.learn(read.reply);
      rules = read.rules;
    } catch (error) {
      this.expire();
      if (!(error instanceof RequestRefused)) throw error;
      const problem = new BrokenConfig(error.message);
      this.keep(number, this.rules, problem);
      throw problem;
    }
    if (this.rules && isDeepStrictEqual(rules, this.rules)) rules = this.rules;
    this.keep(number, rules, undefined);
    return rules;
  }

  private keep(number: number, rules: AccessRules | undefined, problem: BrokenConfig | undefined): void {
    if (number < this.newestFinished) return;
    const changed = rules !== this.rules || problem?.detail !== this.problem?.detail;
    [this.newestFinished, this.rules, this.problem] = [number, rules, problem];
    if (changed) this.didChange.fire();
  }
}
