import * as vscode from "vscode";
import type { Pane } from "../../messages/actions";
import { type TabState, tabState } from "../../messages/tabState";
import type { Destination } from "../../messages/worktree";
import { newThreadKey } from "../../threads";
import type { Place } from "../shared/sessions";
import { Chat, type ChatServices, currentPlace, type Home } from "./chat";
import { shortTitle } from "./title";

const VIEW = "codexThreads.chat";
const TAB = "codexThreads.thread";
/** Which folder of this window the side bar showed. Only a hint: the thread itself is stored by folder. */
const LAST_FOLDER = "lastFolder";

export const isChatTab = (tab: vscode.Tab | undefined): boolean =>
  tab?.input instanceof vscode.TabInputWebview && tab.input.viewType.endsWith(TAB);

/** The side bar's chat, and those in editor tabs. */
export class Chats implements vscode.Disposable {
  readonly sideBar: Chat;
  private view: vscode.WebviewView | undefined;
  private readonly tabs = new Map<Chat, vscode.WebviewPanel>();
  private badge = 0;
  private lastFocused: Chat | undefined;
  private readonly subscriptions: vscode.Disposable;

  private readonly didChange = new vscode.EventEmitter<void>();
  /** A session has changed, or which thread a chat shows, or which chat has the focus. */
  readonly onChange = this.didChange.event;
  private readonly didFocus = new vscode.EventEmitter<"asked" | "given">();
  /** A command has asked for a chat to have the focus, or it has been given it. */
  readonly onFocus = this.didFocus.event;
  private readonly didSetBadge = new vscode.EventEmitter<void>();
  readonly onBadge = this.didSetBadge.event;

  constructor(private readonly services: ChatServices & { workspaceState: vscode.Memento }) {
    const { workspaceState } = services;
    let remembered: string | undefined;
    this.sideBar = this.createChat({
      defaultPlace: (sessions) => {
        const last = sessions.find(({ folder }) => folder === workspaceState.get(LAST_FOLDER));
        const session = last ?? services.sessions.ofActiveEditor ?? sessions[0];
        return session && currentPlace(session);
      },
      reveal: () => vscode.commands.executeCommand(`${VIEW}.focus`),
      showing: (session, { key }) => {
        if (key === remembered) return;
        remembered = key;
        void workspaceState.update(LAST_FOLDER, session.folder);
        session.tasks.add(session.record.setCurrent(key));
      },
    });

    this.subscriptions = vscode.Disposable.from(
      services.sessions.onChange(() => this.changed()),
      services.installer.onChange(() => this.changed()),
      vscode.window.registerWebviewViewProvider(
        VIEW,
        { resolveWebviewView: (view) => this.fillView(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      vscode.window.registerWebviewPanelSerializer(TAB, {
        deserializeWebviewPanel: (panel, state) =>
          Promise.resolve(void this.fillTab(panel, tabState.safeParse(state).data)),
      }),
    );
  }

  get all(): Chat[] {
    return [this.sideBar, ...this.tabs.keys()];
  }

  /** The chat that a command from the palette or a keybinding applies to. */
  get current(): Chat {
    const active = [...this.tabs].find(([, panel]) => panel.active)?.[0];
    const candidates = [
      this.sideBar.focused ? this.sideBar : undefined,
      this.lastFocused,
      active,
      ...this.all,
    ];
    return candidates.find((chat) => chat?.visible) ?? this.sideBar;
  }

  /** The count that the side bar's chat cannot show, since it has no view until it is first opened. */
  get unshownBadge(): number {
    return this.view ? 0 : this.badge;
  }

  setBadge(value: number): void {
    this.badge = value;
    // A badge of zero is how a view's badge is cleared.
    if (this.view) this.view.badge = { value, tooltip: value ? "Threads are waiting for you" : "" };
    this.didSetBadge.fire();
  }

  /** Shows a thread: in the tab that has it, or else in the side bar. */
  async goTo(place: Place, pane: Pane): Promise<void> {
    for (const each of this.all) each.wantsFocusBack = false;
    const chat = (await this.tabWith(place)) ?? this.sideBar;
    await chat.open(place);
    await chat.reveal(pane);
  }

  async openTab(place: Place): Promise<void> {
    const create = () =>
      vscode.window.createWebviewPanel(TAB, "Codex", vscode.ViewColumn.Active, {
        retainContextWhenHidden: true,
      });
    const chat =
      (await this.tabWith(place)) ?? this.fillTab(create(), { folder: place.session.folder, key: place.key });
    await chat.reveal();
  }

  /** For work that moves a thread to another checkout. */
  whileMoving<T>(key: string, to: Destination, work: () => Promise<T>): Promise<T> {
    // It begins a moment later, so that a move within it finds the chats held already.
    const move = Promise.resolve().then(work);
    for (const chat of this.all) chat.holdWhileMoving(key, to, move);
    return move;
  }

  /** Moves every chat off a thread that is about to go. */
  async leave({ session, key }: Place): Promise<void> {
    for (const chat of this.all) {
      if ((await chat.locate())?.key !== key) continue;
      if (chat === this.sideBar) await chat.open({ session, key: newThreadKey() });
      else this.tabs.get(chat)?.dispose();
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private createChat(home: Omit<Home, "moved" | "focused">): Chat {
    const chat = new Chat(this.services, {
      ...home,
      reveal: () => {
        this.didFocus.fire("asked");
        return home.reveal();
      },
      moved: () => this.changed(),
      focused: () => {
        this.didFocus.fire("given");
        this.lastFocused = chat;
        this.changed();
      },
    });
    return chat;
  }

  private changed(): void {
    for (const chat of this.all) chat.refresh();
    this.didChange.fire();
  }

  private async tabWith({ key }: Place): Promise<Chat | undefined> {
    for (const chat of this.tabs.keys()) if ((await chat.locate())?.key === key) return chat;
    return undefined;
  }

  private fillView(view: vscode.WebviewView): void {
    this.view = view;
    this.setBadge(this.badge);
    const attached = this.sideBar.attach(view);
    view.onDidChangeVisibility(() => this.sideBar.update());
    view.onDidDispose(() => {
      this.view = undefined;
      this.setBadge(this.badge);
      attached.dispose();
    });
  }

  private fillTab(panel: vscode.WebviewPanel, state: TabState | undefined): Chat {
    const chat = this.createChat({
      defaultPlace: (sessions) => {
        const own = sessions.find(({ folder }) => folder === state?.folder);
        return own && state ? { session: own, key: state.key } : sessions[0] && currentPlace(sessions[0]);
      },
      reveal: () => panel.reveal(),
      showing: (_, thread) => {
        const short = shortTitle(thread);
        if (panel.title !== short) panel.title = short;
      },
    });
    panel.iconPath = vscode.Uri.joinPath(this.services.extensionUri, "media", "icon.png");
    this.tabs.set(chat, panel);
    const attached = chat.attach(panel);
    panel.onDidChangeViewState(() => chat.update());
    panel.onDidDispose(() => {
      this.tabs.delete(chat);
      attached.dispose();
    });
    return chat;
  }
}
