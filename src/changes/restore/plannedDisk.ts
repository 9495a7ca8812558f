import path from "node:path";
import { ancestry } from "../../base/paths";
import { readVersion, statsAt } from "../snapshots/disk";
import type { Objects } from "../snapshots/objects";
import type { Version } from "../snapshots/version";

/** The disk as it will be once the writes that have been planned so far are done. */
export class PlannedDisk {
  private readonly versions = new Map<string, Version>();
  /** For each end of a planned move: where what will be there is now, or null if nothing will be. */
  private readonly sources = new Map<string, string | null>();

  constructor(private readonly objects: Objects) {}

  /** Where the file that will be at a path is now. */
  sourceOf(file: string): string | null {
    const end = this.sources.size > 0 ? ancestry(file).findLast((each) => this.sources.has(each)) : undefined;
    if (end === undefined) return file;
    const source = this.sources.get(end);
    return source ? source + file.slice(end.length) : null;
  }

  exists(file: string): boolean {
    if (this.versions.has(file)) return this.versions.get(file) !== null;
    const source = this.sourceOf(file);
    return source !== null && statsAt(source) !== undefined;
  }

  async read(file: string): Promise<Version> {
    const [planned, source] = [this.versions.get(file), this.sourceOf(file)];
    if (planned !== undefined) return planned;
    return source === null ? null : readVersion(this.objects, source);
  }

  write(file: string, version: Version): void {
    this.versions.set(file, version);
  }

  move(from: string, to: string, isFolder: boolean): void {
    const source = this.sourceOf(from);
    const carry = <T>(map: Map<string, T>) => {
      const within = (top: string) => [
        top,
        ...(isFolder ? [...map.keys()].filter((each) => each.startsWith(top + path.sep)) : []),
      ];
      for (const file of within(to)) map.delete(file);
      for (const file of within(from)) {
        if (map.has(file)) map.set(to + file.slice(from.length), map.get(file) as T);
        map.delete(file);
      }
    };
    carry(this.versions);
    carry(this.sources);
    this.sources.set(to, source).set(from, null);
  }
}
