import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Store } from "./store";

/** A set of ids, kept as the names of empty files. A full disk usually still takes those. */
export class Flags {
  private readonly suffix: string;

  constructor(
    private readonly store: Store,
    kind: string,
  ) {
    this.suffix = `.${kind}`;
  }

  async list(): Promise<string[]> {
    const names = (await this.store.list()).filter((name) => name.endsWith(this.suffix));
    return names.map((name) => path.basename(name, this.suffix));
  }

  /** Does its best. It creates no folder, since a flag corrects what is stored beside it. */
  async add(id: string): Promise<void> {
    await writeFile(this.fileOf(id), "").catch(() => undefined);
  }

  async remove(id: string): Promise<void> {
    await rm(this.fileOf(id), { force: true }).catch(() => undefined);
  }

  private fileOf(id: string): string {
    return path.join(this.store.dir, path.basename(id) + this.suffix);
  }
}
