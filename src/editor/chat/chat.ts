import pLimit from "p-limit";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import { type HostMessage, type Pane, panelMessage } from "../../messages/actions";
import type { DraftView } from "../../messages/draft";
import { emptyView, type View } from "../../messages/view";
import { newThreadKey } from "../../session/openThreads";
import type { Session } from "../../session/session";
import type { Thread } from "../../threads/thread";
import { Viewport } from "../../threads/transcript/viewport";
import { annotate, threadView } from "../../threads/view";
import { perform } from "../actions";
import type { App } from "../app";
import { showFailure } from "../shared/dialogs";
import { loadPage } from "./page";
import { PatchSender } from "./patchSender";
import { screenWithoutSession, sessionView } from "./sessionView";

export interface Place {
  session: Session;
  key: string;
}

/** Where a chat is drawn: the side bar's view or an editor tab. */
export interface Surface {
  readonly webview: vscode.Webview;
  readonly visible: boolean;
}

interface Home {
  /** The thread to show while the chat has none. */
  defaultPlace(sessions: Session[]): Place | undefined;
  reveal(): unknown;
  /** The chat now shows this thread, or the thread's title may have changed. */
  showing(thread: Thread): void;
}

export const currentPlace = (session: Session): Place => ({
  session,
  key: session.record.value.current ?? newThreadKey(),
});

/** One panel, and the thread that it shows. */
export class Chat {
  /** Only while the panel is visible. Out of sight a thread is left free to be unloaded. */
  thread: Thread | undefined;
  viewport = new Viewport();
  focused = false;
  timesFocused = 0;
  /** It lent the focus to a prompt, and the user has not gone on to something else. */
  wantsFocusBack = false;
  /** History or the inspector hides the transcript and its requests. */
  covered = false;
  private place: Place | undefined;
  private surface: Surface | undefined;
  private viewportKey: string | undefined;
  private watching: vscode.Disposable | undefined;
  private draft: Omit<DraftView, "insertions"> | undefined;
  private draftCount = 0;
  private seenRevision = -1;
  private pendingPane: Pane | undefined;
  private readonly moves = pLimit(1);
  private readonly patches = new PatchSender(
    () => this.read(),
    (message) => this.post(message),
  );

  constructor(
    readonly app: App,
    private readonly home: Home,
  ) {}

  get visible(): boolean {
    return this.surface?.visible ?? false;
  }

  attach(surface: Surface): vscode.Disposable {
    this.surface = surface;
    loadPage(surface.webview, this.app.context.extensionUri);
    const subscriptions = [
      surface.webview.onDidReceiveMessage((message: unknown) => this.receive(message)),
      this.app.onChange(() => this.appChanged()),
    ];
    this.update();
    return new vscode.Disposable(() => {
      for (const each of subscriptions) each.dispose();
      this.surface = undefined;
      this.patches.stop();
      this.update();
    });
  }

  /** The thread that it shows, or would show. Undefined without a trusted folder. */
  async locate(): Promise<Place | undefined> {
    const sessions = await this.app.sessions.settled();
    if (!this.place || !sessions.includes(this.place.session)) this.place = this.home.defaultPlace(sessions);
    return this.place;
  }

  async open({ session, key }: Place): Promise<void> {
    this.place = { session, key };
    await this.moves(() => this.follow());
  }

  /** Gives the chat the focus, on whichever pane it shows. */
  async focus(): Promise<void> {
    await this.home.reveal();
  }

  /** The same, on this pane. */
  async reveal(pane: Pane = "composer"): Promise<void> {
    await this.focus();
    this.pendingPane = pane;
    await this.moves(() => this.follow());
    this.showPendingPane();
  }

  /** The same, at the end of the transcript, where work that the user has just asked for will show. */
  async revealLatest(): Promise<void> {
    await this.reveal();
    this.post({ type: "jumpToEnd" });
  }

  /** Call it when the panel is shown or hidden. */
  update(): void {
    this.moves(() => this.follow()).catch((error: unknown) => showFailure(errorMessage(error)));
  }

  private appChanged(): void {
    if (this.thread && this.app.sessions.all.includes(this.thread.session)) this.patches.schedule();
    else if (this.visible) this.update();
  }

  private async follow(): Promise<void> {
    const place = this.visible ? await this.locate() : undefined;
    const shown = this.thread;
    if (place?.session !== shown?.session || place?.key !== shown?.key) {
      if (place) await place.session.threads.use(place.key, (thread) => this.watch(thread));
      else this.watch(undefined);
      this.app.changed();
    }
    this.patches.schedule();
  }

  private watch(thread: Thread | undefined): void {
    this.watching?.dispose();
    this.watching =
      thread &&
      vscode.Disposable.from(
        thread.onChange(() => this.patches.schedule()),
        thread.watch(),
      );
    this.thread = thread;
    this.draft = undefined;
    if (thread && thread.key !== this.viewportKey) {
      [this.viewport, this.viewportKey] = [new Viewport(), thread.key];
    }
    if (thread) this.home.showing(thread);
  }

  private read() {
    const { thread, app } = this;
    if (!this.visible) return undefined;
    if (!thread) {
      if (app.sessions.all.length || !app.sessions.known) return undefined;
      return { state: { view: { ...emptyView, screen: screenWithoutSession() }, rows: [] }, folder: "" };
    }
    const { rows, start, hasLater } = this.viewport.read(thread.timeline.transcript);
    const view: View = {
      ...sessionView(app, thread.session),
      ...threadView(thread),
      draft: this.draftOf(thread),
      hasEarlier: start > 0 || thread.timeline.hasEarlier,
      hasLater,
    };
    this.home.showing(thread);
    return { state: { view, rows: rows.map((row) => annotate(thread, row)) }, folder: thread.session.folder };
  }

  /** What the panel typed itself is not echoed to it: by then the user may have typed on. */
  private draftOf({ draft }: Thread): DraftView {
    const news = draft.author !== this && draft.revision !== this.seenRevision;
    if (!this.draft || news) {
      this.draft = { text: draft.text, revision: ++this.draftCount, seen: draft.insertions.length };
    }
    this.seenRevision = draft.revision;
    return { ...this.draft, insertions: draft.insertions.slice(this.draft.seen) };
  }

  private showPendingPane(): void {
    if (!this.pendingPane || !this.patches.ready) return;
    this.patches.flush();
    this.post({ type: "show", pane: this.pendingPane });
    this.pendingPane = undefined;
  }

  private async receive(raw: unknown): Promise<void> {
    const message = panelMessage.safeParse(raw).data;
    if (!message) return this.app.log.warn("Dropped a message from the panel that does not fit its schema.");
    if (message.type === "ready") {
      this.draft = undefined;
      this.patches.start();
      return this.showPendingPane();
    }
    if (message.type === "covered") return void (this.covered = message.covered);
    if (message.type === "focus") {
      this.focused = message.focused;
      if (message.focused) {
        this.timesFocused++;
        this.app.chats.focused(this);
      }
      return this.thread?.readiness.refreshSoon();
    }

    const outcome = await perform(this, this.thread?.session ?? this.place?.session, message).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: errorMessage(error) }),
    );
    if (message.name !== "setDraft") this.patches.flush();
    this.post({ type: "result", id: message.id, ...outcome });
  }

  private post(message: HostMessage): void {
    void this.surface?.webview.postMessage(message);
  }
}
