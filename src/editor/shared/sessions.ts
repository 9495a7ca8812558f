import { realpath } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { Call } from "../../session/openThreads";
import { Session } from "../../session/session";
import type { App } from "../app";
import { createHost } from "../host";
import { inert, showFailure } from "./dialogs";
import { setting } from "./settings";

const serverSettings = ["codexPath", "transport", "serverUrl"];

/** A session for each folder of the window, and none while the workspace is untrusted. */
export class Sessions {
  private readonly open = new Map<Session, vscode.Disposable>();
  private readonly inOrder = pLimit(1);
  private readonly called = new vscode.EventEmitter<Call>();
  readonly onCall = this.called.event;
  private readonly host;
  /** The folders have been looked at, so having no session means something. */
  known = false;

  constructor(private readonly app: App) {
    this.host = createHost(app);
    const follow = () => void this.inOrder(() => this.followFolders());
    app.context.subscriptions.push(
      vscode.workspace.onDidChangeWorkspaceFolders(follow),
      vscode.workspace.onDidGrantWorkspaceTrust(follow),
      vscode.workspace.onDidChangeConfiguration((event) => this.applySettings(event)),
      vscode.workspace.onDidSaveTextDocument(() => {
        for (const session of this.all) session.contextChanged();
      }),
    );
    follow();
  }

  get all(): Session[] {
    return [...this.open.keys()];
  }

  /** Waits for folders that are being added or removed. */
  settled(): Promise<Session[]> {
    return this.inOrder(() => this.all);
  }

  holding(uri: vscode.Uri | undefined): Session | undefined {
    const folder = uri && vscode.workspace.getWorkspaceFolder(uri);
    return this.all.find(({ openedAs }) => openedAs === folder?.uri.fsPath);
  }

  nameOf({ openedAs }: Session): string {
    return vscode.workspace.getWorkspaceFolder(vscode.Uri.file(openedAs))?.name ?? path.basename(openedAs);
  }

  /** Restarts the servers that are in use, or that a panel is waiting for. */
  async restartServers(of = this.all): Promise<void> {
    const started = of.filter(({ server }) => server.status.state !== "stopped");
    await Promise.allSettled(started.map(({ server }) => server.restart()));
  }

  async dispose(): Promise<void> {
    await this.inOrder(() => Promise.all(this.all.map((session) => this.close(session))));
  }

  private async followFolders(): Promise<void> {
    const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
    const paths = folders.filter(({ uri }) => uri.scheme === "file").map(({ uri }) => uri.fsPath);
    await Promise.all(
      this.all.filter(({ openedAs }) => !paths.includes(openedAs)).map((session) => this.close(session)),
    );
    for (const openedAs of paths) {
      await this.add(openedAs).catch((error: unknown) =>
        showFailure(`Codex Threads cannot use ${openedAs}: ${errorMessage(error)}`),
      );
    }
    this.known = true;
    this.app.changed();
  }

  private async add(openedAs: string): Promise<void> {
    const folder = await realpath(openedAs);
    if (this.all.some((session) => session.folder === folder)) return;
    const session = await Session.open(this.host, folder, openedAs);
    const subscriptions = vscode.Disposable.from(
      session.onChange(() => this.app.changed()),
      session.threads.onCall((call) => this.called.fire(call)),
      session.account.onSwitch(() => this.shareAccount(session)),
      this.app.review.add(session.checkout.changes),
      this.app.skillDiagnostics.watch(session.checkout.context),
    );
    this.open.set(session, subscriptions);
  }

  private async close(session: Session): Promise<void> {
    this.open.get(session)?.dispose();
    this.open.delete(session);
    await session.dispose();
  }

  private applySettings(event: vscode.ConfigurationChangeEvent): void {
    if (!event.affectsConfiguration("codexThreads")) return;
    for (const session of this.all) {
      session.checkout.context.refreshSkills();
      session.contextChanged();
    }
    this.app.changed();
    if (serverSettings.some((name) => event.affectsConfiguration(`codexThreads.${name}`))) {
      this.restartFor("new setting", this.all);
    }
  }

  /** Each server goes on with the login that it read at its start. An attached one serves all folders. */
  private shareAccount(from: Session): void {
    const others = this.all.filter((session) => session !== from);
    if (setting("transport") !== "attach") this.restartFor("change of account", others);
  }

  /** At once, except where that would interrupt something. */
  private restartFor(cause: string, sessions: Session[]): void {
    const busy = sessions.filter(({ threads }) => threads.all.some(({ turns }) => turns.busy));
    void this.restartServers(sessions.filter((session) => !busy.includes(session)));
    if (busy.length === 0) return;
    const names = busy.map((session) => this.nameOf(session)).join(", ");
    const message = `In ${names}, the ${cause} applies once Codex restarts, which interrupts what it is doing.`;
    void vscode.window
      .showInformationMessage(inert(message), "Restart Now")
      .then((now) => now && this.restartServers(busy));
  }
}
