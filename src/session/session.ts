import path from "node:path";
import { Copies } from "../base/copies";
import { Emitter } from "../base/emitter";
import type { Store } from "../base/store";
import { Tasks } from "../base/tasks";
import type { AccessRules } from "../checkout/accessRules";
import { Checkout } from "../checkout/checkout";
import type { Config } from "../checkout/config";
import { Records } from "../checkout/worktree";
import type { ThreadOptions } from "../messages/options";
import type { Notification } from "../protocol/notifications";
import { HOOK_SERVER } from "../server/hooks/config";
import { HookEndpoint } from "../server/hooks/endpoint";
import { redact, secretsIn } from "../server/redact";
import { CodexServer, type Link } from "../server/server";
import { Consent, Thread, type ThreadServices, ThreadStore } from "../threads";
import { Account } from "./account/account";
import { Collisions } from "./collisions";
import { FolderRecord, readFolderValues } from "./folderRecord";
import { History } from "./history";
import { UntrustedHooks } from "./hooks";
import type { Host } from "./host";
import { ThreadList } from "./list/threadList";
import { Liveness } from "./liveness";
import { McpServers } from "./mcpServers";
import { Whereabouts } from "./moved/whereabouts";
import { Notices } from "./notices";
import { OpenThreads } from "./openThreads";
import { Router } from "./routing";
import { FileSearch } from "./search/fileSearch";
import { WindowsSandbox } from "./windowsSandbox";
import { WorktreeOffers } from "./worktreeOffers";
import { Worktrees } from "./worktrees/worktrees";

/** All that belongs to one workspace folder. Opening it starts nothing: the server waits for its first use. */
export class Session {
  readonly server: CodexServer;
  /** The workspace folder itself as a place for threads to work in. */
  readonly checkout: Checkout;
  readonly record: FolderRecord;
  readonly account: Account;
  readonly threads: OpenThreads;
  readonly threadStore: ThreadStore;
  readonly worktrees: Worktrees;
  readonly worktreeOffers: WorktreeOffers;
  readonly history: History;
  readonly list: ThreadList;
  readonly fileSearch: FileSearch;
  readonly notices: Notices;
  readonly hooks: UntrustedHooks;
  readonly mcpServers: McpServers;
  readonly windowsSandbox: WindowsSandbox;
  readonly tasks: Tasks;
  /** Something has changed that is not one thread's own business. */
  readonly onChange;
  /** The folder has moved here, and its data is still stored under this path. It fires at most once. */
  readonly onMovedFrom;
  /** The texts of the messages that wait in a thread for a time or an event. Only automation knows them, so it sets this. */
  waitingIn: (key: string) => string[] = () => [];
  private readonly didChange: Emitter;
  private readonly movedFrom: Emitter<string>;
  private hasLookedAround = false;
  private readonly liveness: Liveness;
  private readonly router: Router;
  private readonly hookEndpoint: HookEndpoint;

  static async open(host: Host, folder: string, openedAs = folder): Promise<Session> {
    const store = host.store.child("folders", folder);
    const whereabouts = await Whereabouts.open(store, folder, openedAs);
    const [values, records] = await Promise.all([readFolderValues(store), Records.open(store)]);
    return new Session(host, folder, openedAs, store, whereabouts, values, records);
  }

  private constructor(
    private readonly host: Host,
    /** The workspace folder's real path, under which its threads are stored and listed. A thread works in its checkout. */
    readonly folder: string,
    /** The path as the editor has it, which may go through a link. */
    readonly openedAs: string,
    readonly store: Store,
    readonly whereabouts: Whereabouts,
    values: Awaited<ReturnType<typeof readFolderValues>>,
    records: Records,
  ) {
    const { clock, home, unsavedTexts, textCodec, contextSettings: settings, editedBuffers: buffers } = host;
    const { log, env } = host.server;
    const tasks = (this.tasks = new Tasks(log));
    this.didChange = new Emitter(tasks);
    this.onChange = this.didChange.event;
    this.movedFrom = new Emitter(tasks);
    this.onMovedFrom = this.movedFrom.event;
    const changed = this.didChange.fire;
    const threadStore = (this.threadStore = new ThreadStore(store));

    const server = (this.server = new CodexServer({
      ...host.server,
      folder,
      answer: (request) => this.router.answer(request),
    }));
    const terminal = () => host.terminalSettings(folder);
    const editor = { home, env, terminal, settings, unsavedTexts, textCodec, buffers };
    const checkout = (this.checkout = new Checkout({
      root: folder,
      moves: whereabouts.moves,
      copies: new Copies(() => this.worktrees),
      isAway: (file) => this.worktrees.isAway(file),
      store,
      server,
      log,
      tasks,
      ...editor,
    }));
    const record = (this.record = new FolderRecord(values, changed));
    const account = (this.account = new Account(server, changed, log));
    const hooks = (this.hooks = new UntrustedHooks(server, checkout.root, changed));
    const turnRuns = () => this.threads.all.some(({ status }) => status.running);
    const liveness = (this.liveness = new Liveness(clock, turnRuns, changed));

    const waitingIn = (key: string) => this.waitingIn(key);
    const services: ThreadServices = {
      server,
      store: threadStore,
      folder: record,
      editor: host,
      account,
      hooks,
      hookEndpoint: (this.hookEndpoint = new HookEndpoint(log)),
      liveness,
      waitingIn,
      clock,
      tasks,
      consent: new Consent(record),
      defaults: () => ({ ...host.settings(folder), editorTools: settings(folder).editorTools }),
    };
    const worktrees = (this.worktrees = new Worktrees({
      ...{ host, checkout, folder: record, records, store: threadStore, tasks, changed },
      threads: () => this.threads,
    }));
    const open = async (key: string) => Thread.open(key, await worktrees.place(key), services);
    const threads = (this.threads = new OpenThreads({
      open,
      server,
      record,
      store: threadStore,
      worktrees: worktrees.cleanUp,
      changes: checkout.changes,
      clock,
      tasks,
      changed,
    }));
    this.onChange(() => liveness.update());
    this.router = new Router({ threads, server, checkout, queries: host.queries });
    this.history = new History({
      server,
      threads,
      record,
      store: threadStore,
      log,
      whereabouts,
      worktrees,
      waitingIn,
    });
    const { changes } = checkout;
    this.list = new ThreadList({
      threads,
      changes,
      history: this.history,
      server,
      worktrees,
      store,
      clock,
      tasks,
    });
    this.onChange(() => this.list.redraw());
    const collisions = new Collisions({ threads, list: this.list, changes, store: threadStore });
    changes.overview.onOverlap((overlap) => tasks.add(collisions.report(overlap)));
    this.worktreeOffers = new WorktreeOffers({ threads, changes, changed });
    this.fileSearch = new FileSearch(server);
    this.notices = new Notices(checkout.config, changed);
    this.mcpServers = new McpServers(server);
    this.windowsSandbox = new WindowsSandbox({ server, threads, checkout, changed });
    this.followServer();
    if (Object.keys(record.value.working).length) tasks.add(threads.unseen.refresh());
  }

  /** A file or setting that may be context has changed. */
  contextChanged(): void {
    for (const thread of this.threads.all) thread.context.refresh();
  }

  /** Where the user's `config.toml` is. It does not start Codex, whose config may be what keeps it from starting. */
  async codexHome(): Promise<string> {
    if (this.server.status.state === "ready") return (await this.server.connect()).codexHome;
    return this.host.server.env.CODEX_HOME ?? path.join(this.host.home, ".codex");
  }

  async readAccessRules(): Promise<AccessRules> {
    return this.checkout.config.read((await this.server.connect()).connection);
  }

  /** Gives a thread that has yet to be opened these options. Unlike a choice in its panel, they set no default. */
  async presetThread(key: string, options: ThreadOptions): Promise<void> {
    const record = await this.threadStore.threadRecord(key);
    await record.update(() => ({ options }));
  }

  async dispose(): Promise<void> {
    this.threads.unseen.close();
    await Promise.all([...this.threads.all.map((thread) => thread.suspend()), this.server.dispose()]);
    this.hookEndpoint.dispose();
    await this.list.dispose();
    await this.worktrees.dispose();
    await this.tasks.settled();
    await this.threads.dispose();
    await this.checkout.dispose();
    this.didChange.dispose();
  }

  /** Each worktree has a `.codex/config.toml` of its own. */
  private get configs(): Set<Config> {
    return new Set([this, ...this.threads.all].map(({ checkout }) => checkout.config));
  }

  private followServer(): void {
    const { server, checkout, threads, tasks } = this;
    const forEachThread = (tell: (thread: Thread) => unknown) => {
      for (const thread of threads.all) tasks.run(() => tell(thread));
    };
    server.onStatus(({ state }) => {
      if (state === "starting") {
        for (const config of this.configs) config.forgetProblem();
        this.notices.clear();
      }
      this.didChange.fire();
    });
    server.onNotification((notification) =>
      tasks.run(() => this.router.deliver(notification) || this.heard(notification)),
    );
    // What kept the account from being read may have done the same to the config.
    this.account.onRecover((connection) => tasks.add(checkout.config.read(connection)));
    server.onLink((link) => {
      this.linked(link);
      forEachThread((thread) => (thread.status.shown || link.attached) && thread.reconnect());
    });
    server.onStop(({ forGood }) =>
      forEachThread(({ inbox }) => inbox.cutOff(forGood ? "window" : "restart")),
    );
    server.onUnlink(({ attached }) => {
      this.account.unlinked();
      forEachThread(({ inbox }) => inbox.linkLost(attached));
    });
  }

  private linked(link: Link): void {
    this.tasks.add(this.windowsSandbox.check(link));
    this.tasks.add(this.account.linked(link.connection));
    this.tasks.add(this.checkout.config.read(link.connection));
    this.liveness.watch(link.connection);
    this.threads.stopServerWhenIdle();
    if (!this.hasLookedAround) this.tasks.add(this.lookAround());
  }

  private async lookAround(): Promise<void> {
    this.hasLookedAround = true;
    const from = await this.whereabouts.lookAround();
    if (from) this.movedFrom.fire(from);
  }

  /** For a notification that is about no thread. */
  private async heard(notification: Notification): Promise<void> {
    const { method, params } = notification;
    if (method === "configWarning") {
      // When an organisation's config cannot be fetched for a revoked login, only this warning says why.
      this.account.noteComplaint(params.details ?? "");
      this.host.server.log.warn(params.summary);
      this.notices.warn(params.summary, params.details);
    } else if (method === "warning") {
      this.notices.warn(params.message);
    } else if (
      method === "mcpServer/startupStatus/updated" &&
      params.status === "failed" &&
      params.name !== HOOK_SERVER
    ) {
      const details = redact(params.error ?? "", secretsIn(this.host.server.env));
      this.notices.warn(`The MCP server “${params.name}” is not available.`, details);
    } else if (method === "skills/changed") {
      this.contextChanged();
    } else {
      if (method === "account/updated") for (const config of this.configs) config.expire();
      await this.account.observe(notification);
    }
  }
}
