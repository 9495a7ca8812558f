import { Emitter } from "vscode-jsonrpc/node";
import { including, without } from "../base/lists";
import type { Log } from "../base/log";
import { Tasks } from "../base/tasks";
import { Checkout } from "../checkout/checkout";
import { CodexServer, type Link } from "../server/server";
import { Consent } from "../threads/access/consent";
import { type Cached, type FolderRecord, FolderStore } from "../threads/records";
import { cutOff, loseLink } from "../threads/threadEvents";
import { Account } from "./account/account";
import { UntrustedHooks } from "./hooks";
import type { Host } from "./host";
import { Liveness } from "./liveness";
import { Notices } from "./notices";
import { OpenThreads } from "./openThreads";
import { routeNotification, routeRequest } from "./routing";
import { FileSearch } from "./search/fileSearch";
import { WindowsSandbox } from "./windowsSandbox";

/** All that belongs to one workspace folder. Opening it starts nothing: the server waits for its first use. */
export class Session {
  readonly server: CodexServer;
  readonly checkout: Checkout;
  readonly tasks: Tasks;
  readonly account: Account;
  readonly fileSearch: FileSearch;
  readonly notices: Notices;
  readonly hooks: UntrustedHooks;
  readonly liveness = new Liveness({
    turnRuns: () => this.threads.all.some(({ turns }) => turns.running),
    changed: () => this.threads.all.forEach((thread) => thread.changed()),
  });
  readonly consent = new Consent(this);
  readonly threads = new OpenThreads(this);
  readonly windowsSandbox = new WindowsSandbox(this);
  readonly log: Log;
  private readonly didChange = new Emitter<void>();
  readonly onChange = this.didChange.event;

  static async open(host: Host, folder: string, openedAs = folder): Promise<Session> {
    const store = new FolderStore(host.store.child("folders", folder));
    return new Session(host, folder, openedAs, store, await store.record());
  }

  private constructor(
    readonly host: Host,
    /** The real path. */
    readonly folder: string,
    /** The path as the editor has it, which may go through a link. */
    readonly openedAs: string,
    readonly store: FolderStore,
    readonly record: Cached<FolderRecord>,
  ) {
    const log = (this.log = host.server.log);
    const server = (this.server = new CodexServer({
      ...host.server,
      folder,
      answer: (request) => routeRequest(this, request),
    }));
    this.tasks = new Tasks(log);
    this.checkout = new Checkout({
      root: folder,
      store: store.root,
      log,
      tasks: this.tasks,
      server,
      home: host.home,
      settings: host.contextSettings,
      unsavedTexts: host.unsavedTexts,
      textCodec: host.textCodec,
      buffers: host.editedBuffers,
    });
    this.account = new Account(server, () => this.changed(), log);
    this.fileSearch = new FileSearch(server);
    this.notices = new Notices(this.checkout.config, () => this.changed());
    this.hooks = new UntrustedHooks(server, folder, () => this.changed());

    server.onStatus(({ state }) => {
      if (state === "starting") {
        this.checkout.config.forgetProblem();
        this.notices.clear();
      }
      this.changed();
    });
    server.onNotification((notification) => {
      // When an organisation's config cannot be fetched for a revoked login, only this warning says why.
      if (notification.method === "configWarning") this.account.heed(notification.params.details ?? "");
      routeNotification(this, notification);
    });
    // What kept the account from being read may have done the same to the config.
    this.account.onRecover((connection) => this.inBackground(this.checkout.config.read(connection)));
    server.onLink((link) => this.linked(link));
    server.onStop(({ forGood }) => {
      for (const thread of this.threads.all) cutOff(thread, forGood ? "window" : "restart");
    });
    server.onUnlink((link) => {
      this.account.unlinked();
      for (const thread of this.threads.all) loseLink(thread, link);
    });
  }

  get settings() {
    return this.host.settings(this.folder);
  }

  changed(): void {
    this.didChange.fire();
  }

  async remember(change: (record: FolderRecord) => Partial<FolderRecord>): Promise<void> {
    const stored = this.record.update(change);
    this.changed();
    await stored;
  }

  async listAsDraft(key: string, listed: boolean): Promise<void> {
    if (this.record.value.drafts.includes(key) === listed) return;
    await this.remember(({ drafts }) => ({ drafts: (listed ? including : without)(drafts, key) }));
  }

  /** A file or setting has changed that may be context. A turn reads afresh anyway: this is for the preview. */
  contextChanged(): void {
    for (const thread of this.threads.all) thread.readiness.refreshSoon();
  }

  /** For work that nobody waits for. What the user must know of its failure shows in the session's state. */
  inBackground(work: Promise<unknown>): void {
    this.tasks.add(work);
  }

  async dispose(): Promise<void> {
    await Promise.all([this.threads.all.map((thread) => thread.draft.flush()), this.server.dispose()].flat());
    await this.tasks.settled();
    await this.threads.dispose();
    await this.checkout.dispose();
    this.didChange.dispose();
  }

  private linked(link: Link): void {
    const { connection, attached } = link;
    this.inBackground(this.windowsSandbox.check(link));
    this.inBackground(this.account.linked(connection));
    this.inBackground(this.checkout.config.read(connection));
    this.liveness.watch(connection);
    this.threads.watchServer();
    for (const thread of this.threads.all) {
      if (thread.watchers || attached) this.inBackground(thread.readiness.reconnect());
    }
  }
}
