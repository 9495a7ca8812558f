import { realpath } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import * as vscode from "vscode";
import { Automation } from "../../automation/automation";
import type { AutomationHost } from "../../automation/needs";
import type { Disposable } from "../../base/emitter";
import { errorMessage } from "../../base/errors";
import type { Host } from "../../session/host";
import { Session } from "../../session/session";
import { showFailure } from "./dialogs";
import { worktreeSources } from "./paths";

/** Names a thread, which need not be open. */
export interface Place {
  session: Session;
  key: string;
}

/** A session for each folder of the window, and none while the workspace is untrusted. */
export class Sessions implements vscode.Disposable {
  /** The folders have been looked at, so having no session means that there is no trusted folder. */
  known = false;
  private readonly open = new Map<Session, vscode.Disposable>();
  private readonly automations = new WeakMap<Session, Automation>();
  private readonly followers: ((session: Session) => Disposable)[] = [];
  private readonly inOrder = pLimit(1);
  private readonly didChange = new vscode.EventEmitter<void>();
  /** A session has come, gone or changed, or a setting of ours has. */
  readonly onChange = this.didChange.event;
  private readonly host: Host;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    host: Omit<Host, "workspaceFolders">,
    private readonly automationHost: AutomationHost,
  ) {
    this.host = { ...host, workspaceFolders: () => this.all.map(({ folder }) => folder) };
    const update = () => void this.inOrder(() => this.matchFolders());
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.onDidChangeWorkspaceFolders(update),
      vscode.workspace.onDidGrantWorkspaceTrust(update),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration("codexThreads") && this.didChange.fire(),
      ),
    );
    update();
  }

  get all(): Session[] {
    return [...this.open.keys()];
  }

  automationOf(session: Session): Automation {
    const automation = this.automations.get(session);
    if (!automation) throw new Error("This folder is not open yet. Try again.");
    return automation;
  }

  /** Calls `follow` for each session that opens from now on, and disposes its result when that session closes. */
  whileOpen(follow: (session: Session) => Disposable): void {
    this.followers.push(follow);
  }

  /** Waits for folders that are being added or removed. */
  settled(): Promise<Session[]> {
    return this.inOrder(() => this.all);
  }

  /** The session whose folder, or one of whose worktrees, has the file. */
  holding(uri: vscode.Uri | undefined): Session | undefined {
    const folder = uri && vscode.workspace.getWorkspaceFolder(uri);
    return (
      this.all.find(({ worktrees }) => uri && worktrees.holding(uri.fsPath)) ??
      this.all.find(({ openedAs }) => openedAs === folder?.uri.fsPath)
    );
  }

  get ofActiveEditor(): Session | undefined {
    return this.holding(vscode.window.activeTextEditor?.document.uri);
  }

  /** Closes a session, and opens its folder afresh if that is still in the window. */
  reopen(session: Session): Promise<Session | undefined> {
    return this.inOrder(async () => {
      if (this.open.has(session)) await this.close(session);
      await this.matchFolders();
      return this.all.find(({ folder }) => folder === session.folder);
    });
  }

  async closeAll(): Promise<void> {
    await this.inOrder(() => Promise.all(this.all.map((session) => this.close(session))));
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async matchFolders(): Promise<void> {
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
    this.didChange.fire();
  }

  private async add(openedAs: string): Promise<void> {
    const folder = await realpath(openedAs);
    if (this.all.some((session) => session.folder === folder)) return;
    const session = await Session.open(this.host, folder, openedAs);
    const automation = await Automation.open(session, this.automationHost, this.host.clock);
    this.automations.set(session, automation);
    worktreeSources.add(session.worktrees);
    const following = this.followers.map((follow) => follow(session));
    this.open.set(
      session,
      vscode.Disposable.from(
        session.onChange(() => this.didChange.fire()),
        automation.onChange(() => this.didChange.fire()),
        ...following,
      ),
    );
  }

  private async close(session: Session): Promise<void> {
    this.open.get(session)?.dispose();
    this.open.delete(session);
    worktreeSources.delete(session.worktrees);
    await this.automationOf(session).dispose();
    await session.dispose();
  }
}

/** As the Explorer has it. */
export const folderName = ({ openedAs }: Session): string =>
  vscode.workspace.getWorkspaceFolder(vscode.Uri.file(openedAs))?.name ?? path.basename(openedAs);
