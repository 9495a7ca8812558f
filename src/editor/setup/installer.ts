import * as vscode from "vscode";
import { installCodex } from "../../server/install";
import { confirm } from "../shared/dialogs";
import type { Sessions } from "../shared/sessions";
import { changeSetting, setting } from "../shared/settings";
import { restartServers } from "./restarts";

/** Puts the tested Codex in the extension's storage. */
export class Installer {
  /** Set while it installs. */
  progress: { fraction?: number } | undefined;

  private readonly didChange = new vscode.EventEmitter<void>();
  readonly onChange = this.didChange.event;

  constructor(
    private readonly dir: string,
    private readonly sessions: Pick<Sessions, "all">,
  ) {}

  async install(): Promise<void> {
    if (this.progress) return;
    const ownPath = setting("codexPath");
    const detail = `The setting codexThreads.codexPath names ${ownPath}. It will be cleared.`;
    if (ownPath && !(await confirm("Use an installed copy of Codex instead?", detail, "Install"))) return;

    this.show({});
    try {
      if (!(await this.download())) return;
      if (ownPath) await changeSetting("codexPath", undefined);
      else await restartServers(this.sessions.all);
    } finally {
      this.show(undefined);
    }
  }

  /** False if the user cancels. */
  private download(): Thenable<boolean> {
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing Codex",
      cancellable: true,
    };
    return vscode.window.withProgress(options, async (toast, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort());
      const onProgress = (fraction: number) => {
        const increment = Math.floor(100 * (fraction - (this.progress?.fraction ?? 0)));
        if (increment < 1) return;
        toast.report({ increment });
        this.show({ fraction });
      };
      try {
        await installCodex({ installDir: this.dir, signal: abort.signal, onProgress });
        return true;
      } catch (error) {
        if (abort.signal.aborted) return false;
        throw error;
      }
    });
  }

  private show(progress: Installer["progress"]): void {
    this.progress = progress;
    this.didChange.fire();
  }
}
