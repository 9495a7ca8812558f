import * as vscode from "vscode";
import { Store } from "../base/store";
import { Proposals } from "./approvals/proposals";
import { Chats } from "./chat/chats";
import { Documents } from "./chat/documents";
import { SkillDiagnostics } from "./context";
import { ChangeReview } from "./review/changeReview";
import { Installer } from "./setup/installer";
import { Sessions } from "./shared/sessions";

/** The parts of the extension that last as long as the window. */
export class App {
  private readonly didChange = new vscode.EventEmitter<void>();
  /** Something has changed that is not one thread's own business. */
  readonly onChange = this.didChange.event;
  readonly log = vscode.window.createOutputChannel("Codex Threads", { log: true });
  readonly skillDiagnostics = new SkillDiagnostics();
  readonly documents = new Documents();
  readonly review: ChangeReview;
  readonly installer: Installer;
  readonly sessions: Sessions;
  readonly chats: Chats;
  readonly proposals: Proposals;

  constructor(readonly context: vscode.ExtensionContext) {
    // VS Code keeps unsaved edits for each workspace, so what we know of them is kept in the same way.
    const store =
      context.storageUri && new Store(context.storageUri.fsPath, (problem) => this.log.warn(problem));
    this.review = new ChangeReview(store, this.log);
    this.installer = new Installer(this);
    this.sessions = new Sessions(this);
    this.chats = new Chats(this);
    this.proposals = new Proposals(this);
    context.subscriptions.push(
      this.chats,
      this.proposals,
      this.review,
      this.skillDiagnostics,
      this.documents,
    );
  }

  changed(): void {
    this.didChange.fire();
  }

  async dispose(): Promise<void> {
    await Promise.all([this.review.buffers.flush(), this.sessions.dispose()]);
  }
}
