import pLimit from "p-limit";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { Log } from "../../base/log";
import { setUserZone } from "../../base/timeZone";
import { type HostMessage, type Pane, type PanelMessage, panelMessage } from "../../messages/actions";
import { emptyView, type View } from "../../messages/view";
import type { Destination } from "../../messages/worktree";
import type { Session } from "../../session/session";
import { newThreadKey, type Thread } from "../../threads";
import { showFailure } from "../shared/dialogs";
import type { Place } from "../shared/sessions";
import { DraftFeed } from "./draftFeed";
import { loadPage } from "./page";
import { PatchSender } from "./patchSender";
import { screenWithoutSession, sessionView, type Surroundings } from "./sessionView";
import { Viewport } from "./viewport";

export type ActionMessage = Extract<PanelMessage, { type: "action" }>;

export interface ChatServices extends Surroundings {
  extensionUri: vscode.Uri;
  log: Log;
  /** Carries out an action. The place is undefined without a trusted folder. */
  perform(chat: Chat, place: Place | undefined, message: ActionMessage): Promise<unknown>;
}

/** Where a chat is drawn: the side bar's view or an editor tab. */
export interface Surface {
  readonly webview: vscode.Webview;
  readonly visible: boolean;
}

/** What a chat needs of the side bar or the tab that it lives in. */
export interface Home {
  /** The thread to show while the chat has none. */
  defaultPlace(sessions: Session[]): Place | undefined;
  reveal(): unknown;
  /** The chat now shows this thread, or the thread's title may have changed. */
  showing(session: Session, thread: Thread): void;
  /** The chat has gone to another thread or out of sight, or has lost the focus. */
  moved(): void;
  focused(): void;
}

export const currentPlace = (session: Session): Place => ({
  session,
  key: session.record.value.current ?? newThreadKey(),
});

/** One panel, and the thread that it shows. */
export class Chat {
  viewport = new Viewport();
  readonly draft = new DraftFeed(this);
  focused = false;
  timesFocused = 0;
  /** A quick pick or an input box took the focus from it, and the user has not gone elsewhere since. */
  wantsFocusBack = false;
  /** History or the inspector hides the transcript and its requests. */
  covered = false;
  /** Only while the panel is visible. Out of sight, a thread is left free to be unloaded. */
  private shown: { session: Session; thread: Thread } | undefined;
  private place: Place | undefined;
  private surface: Surface | undefined;
  /** By thread, so that one that the user comes back to has the same rows and folds. */
  private readonly viewports = new Map<string, Viewport>();
  private watching: vscode.Disposable | undefined;
  private relocation:
    { key: string; to: Destination; move: Promise<unknown>; over: Promise<void> } | undefined;
  /** What the page is to be told once it has loaded. */
  private readonly pending: HostMessage[] = [];
  private readonly moves = pLimit(1);
  private readonly patches = new PatchSender(
    () => this.read(),
    (message) => this.post(message),
  );

  constructor(
    private readonly services: ChatServices,
    private readonly home: Home,
  ) {}

  get thread(): Thread | undefined {
    return this.shown?.thread;
  }

  /** That of the thread that it is on, even while it is out of sight. */
  get key(): string | undefined {
    return this.place?.key;
  }

  get visible(): boolean {
    return this.surface?.visible ?? false;
  }

  attach(surface: Surface): vscode.Disposable {
    this.surface = surface;
    loadPage(surface.webview, this.services.extensionUri);
    const subscription = surface.webview.onDidReceiveMessage((message: unknown) => this.receive(message));
    this.update();
    return new vscode.Disposable(() => {
      subscription.dispose();
      this.surface = undefined;
      this.patches.stop();
      this.update();
    });
  }

  /** The thread that it shows, or would show. Undefined without a trusted folder. */
  async locate(): Promise<Place | undefined> {
    const sessions = await this.services.sessions.settled();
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

  /** Gives the chat the focus, on this pane. */
  async reveal(pane: Pane = "composer"): Promise<void> {
    await this.focus();
    await this.moves(() => this.follow());
    this.postWhenReady({ type: "show", pane });
  }

  /** Gives the composer the focus, and names at its caret what has been attached. */
  async revealAttached({ key }: Thread, labels: (string | undefined)[]): Promise<void> {
    await this.reveal();
    this.postWhenReady({ type: "attached", thread: key, labels: labels.flatMap((label) => label ?? []) });
  }

  /** Reveals the end of the transcript, where work that the user has just asked for will show. */
  async revealLatest(): Promise<void> {
    await this.reveal();
    this.post({ type: "jumpToEnd" });
  }

  /** Shows that a thread is moving. What the panel asks of it waits, so that no message goes to the place it leaves. */
  holdWhileMoving(key: string, to: Destination, move: Promise<unknown>): void {
    if (this.key !== key || this.relocation?.key === key) return;
    const over = move
      .catch(() => undefined)
      .then(() => this.moves(() => this.follow()))
      .catch((error: unknown) => showFailure(errorMessage(error)))
      .finally(() => {
        if (this.relocation?.over === over) this.relocation = undefined;
        this.patches.schedule();
      });
    this.relocation = { key, to, move, over };
    this.patches.schedule();
  }

  /** Call it when the panel is shown or hidden. */
  update(): void {
    this.moves(() => this.follow()).catch((error: unknown) => showFailure(errorMessage(error)));
  }

  /** Something has changed that is not its thread's own business. */
  refresh(): void {
    if (
      this.shown &&
      !this.shown.thread.isClosed &&
      this.services.sessions.all.includes(this.shown.session)
    ) {
      this.patches.schedule();
    } else if (this.visible) this.update();
  }

  private async follow(): Promise<void> {
    const place = this.visible ? await this.locate() : undefined;
    if (place?.session !== this.shown?.session || place?.key !== this.thread?.key || this.thread?.isClosed) {
      if (place) {
        await place.session.threads.use(place.key, (thread) => this.show({ session: place.session, thread }));
      } else this.show(undefined);
      this.home.moved();
    }
    this.patches.schedule();
  }

  private show(shown: Chat["shown"]): void {
    this.watching?.dispose();
    if (shown && shown.thread.key === this.thread?.key) {
      this.draft.carryOver(this.thread.draft, shown.thread.draft);
    } else this.draft.reset();
    [this.shown, this.watching] = [shown, undefined];
    if (!shown) return;
    const { session, thread } = shown;
    this.watching = vscode.Disposable.from(
      thread.onChange(() => this.patches.schedule()),
      thread.show(),
    );
    this.viewport = this.viewports.get(thread.key) ?? new Viewport();
    this.viewports.set(thread.key, this.viewport);
    this.home.showing(session, thread);
  }

  private read() {
    const { sessions } = this.services;
    if (!this.visible) return undefined;
    if (!this.shown) {
      if (sessions.all.length || !sessions.known) return undefined;
      return { state: { view: { ...emptyView, screen: screenWithoutSession() }, rows: [] }, folder: "" };
    }
    const { session, thread } = this.shown;
    const { rows, start, hasLater } = this.viewport.read(thread.transcript);
    const view: View = {
      ...sessionView(this.services, session, thread),
      ...thread.status.view,
      draft: this.draft.view(thread.draft),
      movingTo: this.relocation?.key === thread.key ? this.relocation.to : null,
      editorChip: thread.editor.chip,
      hasEarlier: start > 0 || thread.transcript.hasEarlier,
      hasLater,
    };
    this.home.showing(session, thread);
    return {
      state: { view, rows: rows.map((row) => thread.transcript.annotate(row)) },
      folder: session.folder,
    };
  }

  private postWhenReady(...messages: HostMessage[]): void {
    this.pending.push(...messages);
    if (!this.pending.length || !this.patches.ready) return;
    this.patches.flush();
    for (const message of this.pending.splice(0)) this.post(message);
  }

  private async receive(raw: unknown): Promise<void> {
    const message = panelMessage.safeParse(raw).data;
    if (!message) {
      return this.services.log.warn("Dropped a message from the panel that does not fit its schema.");
    }
    if (message.type === "ready") {
      setUserZone(message.timeZone);
      // A page that has just loaded starts at the end, in every thread.
      for (const key of this.viewports.keys()) if (key !== this.thread?.key) this.viewports.delete(key);
      if (this.thread) this.viewport.followEnd(this.thread.transcript);
      this.draft.reset();
      this.patches.start();
      return this.postWhenReady();
    }
    if (message.type === "covered") return void (this.covered = message.covered);
    if (message.type === "focus") {
      this.focused = message.focused;
      if (message.focused) {
        this.timesFocused++;
        this.home.focused();
      } else this.home.moved();
      return this.thread?.context.refresh();
    }

    const session = this.shown?.session ?? this.place?.session;
    const place = session && message.thread ? { session, key: message.thread } : undefined;
    const outcome = await this.perform(place, message).then(
      (value) => ({ value }),
      (error: unknown) => ({ error: errorMessage(error) }),
    );
    if (message.name !== "setDraft") this.patches.flush();
    // The message is on screen now, and no model answers this soon.
    if (message.name === "send") this.patches.rest();
    this.post({ type: "result", id: message.id, ...outcome });
  }

  private async perform(place: Place | undefined, message: ActionMessage): Promise<unknown> {
    if (this.relocation?.key === message.thread) {
      const { move, over } = this.relocation;
      await over;
      // A message was meant for the new place, so it fails with the move. Each action waits as long, to keep their order.
      await move.catch((error: unknown) => {
        if (message.name === "send") throw new Error(`Nothing was sent. ${errorMessage(error)}`);
      });
    }
    return this.services.perform(this, place, message);
  }

  private post(message: HostMessage): void {
    void this.surface?.webview.postMessage(message);
  }
}
