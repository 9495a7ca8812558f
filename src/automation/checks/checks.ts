import type { CheckResult } from "../../messages/checks";
import type { AutomationView } from "../../messages/view";
import type { Thread } from "../../threads";
import type { Needs } from "../needs";
import { checksFormat } from "./store";

/** The checks of a folder's threads. */
export class Checks {
  private stored = checksFormat.empty();
  private readonly results = new Map<string, CheckResult>();
  private readonly document;

  constructor(private readonly needs: Needs) {
    this.document = needs.session.store.document("checks", checksFormat);
  }

  commandOf(key: string): string | undefined {
    return this.stored.threads[key]?.command;
  }

  resultOf(key: string): CheckResult | undefined {
    return this.results.get(key);
  }

  async set({ key }: Thread, command: string | undefined): Promise<void> {
    this.stored = await this.document.update(({ threads }) => ({
      threads: { ...threads, [key]: { command } },
    }));
    this.needs.changed();
  }

  view({ key }: Thread): AutomationView["check"] {
    const command = this.commandOf(key);
    return command ? { command } : null;
  }

  async refresh(): Promise<void> {
    this.stored = await this.document.read();
  }

  async dispose(): Promise<void> {
    await this.document.flush();
  }
}
