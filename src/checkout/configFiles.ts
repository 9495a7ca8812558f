import { existsSync } from "node:fs";
import path from "node:path";
import { ancestry } from "../base/paths";
import { FileVersions } from "../base/stamps";
import type { ConfigReply } from "../protocol/config";

/** Codex reads these beside the user's and the system's config, though it names none that is absent. */
const besideConfig = ["config.toml", "managed_config.toml", "requirements.toml"];

/** The files that Codex's config comes from. Its answers say where they are. */
export class ConfigFiles {
  private readonly versions = new FileVersions();
  private named: string[] = [];
  private rootMarkers = [".git"];
  /** The versions of the layers that have no file, such as an organisation's. */
  private otherLayers: string[] = [];

  /** Where the user's and the system's config are. */
  get folders(): string[] {
    return [...new Set(this.named.map((file) => path.dirname(file)))];
  }

  learn({ config, layers }: ConfigReply): void {
    const outer = (layers ?? []).filter(({ name }) => name.type !== "project");
    this.named = outer.flatMap(({ name }) => name.file ?? []);
    this.otherLayers = outer.flatMap(({ name, version }) => (name.file ? [] : version));
    this.rootMarkers = [...new Set([".git", ...(config.project_root_markers ?? [])])];
  }

  /** A text that differs once a config file of these working folders has changed, or where their project begins. */
  stamp(workingFolders: string[]): string {
    const above = [...new Set(workingFolders.flatMap(ancestry))];
    const files = new Set([
      ...this.named,
      ...this.folders.flatMap((dir) => besideConfig.map((name) => path.join(dir, name))),
      ...above.map((dir) => path.join(dir, ".codex", "config.toml")),
    ]);
    const markers = above.flatMap((dir) => this.rootMarkers.map((name) => path.join(dir, name)));
    return JSON.stringify([
      [...files].map((file) => [file, this.versions.of(file)]),
      markers.filter((marker) => existsSync(marker)),
      this.otherLayers,
    ]);
  }
}
