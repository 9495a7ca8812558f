import * as vscode from "vscode";
import type { Session } from "../../session/session";
import {
  type Attachment,
  readDraft,
  readFindings,
  type StoredFinding,
  type Thread,
  ThreadStore,
} from "../../threads";
import type { Chats } from "../chat/chats";
import type { Place, Sessions } from "../shared/sessions";

/** Something that stands at lines of a file: a comment that waits in a composer, or a review's finding. */
export type Note = Place &
  ({ comment: Attachment; finding?: never } | { finding: StoredFinding; comment?: never });

const isComment = ({ kind }: Attachment) => kind === "comment";
const isShown = ({ state, anchor }: StoredFinding) => state === "open" && !!anchor;

/** The notes of every thread that has been open in this window. They stay while their thread is out of sight and closed. */
export class Notes implements vscode.Disposable {
  private readonly byThread = new Map<string, Note[]>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** A note has changed, or Codex has written files. */
  readonly onChange = this.changed.event;

  private shownKeys = "";
  private readonly subscription: vscode.Disposable;

  constructor(
    sessions: Pick<Sessions, "whileOpen">,
    private readonly chats: Pick<Chats, "all" | "onChange">,
  ) {
    this.subscription = chats.onChange(() => {
      const before = this.shownKeys;
      this.shownKeys = this.shown.map(({ key }) => key).join();
      if (before !== this.shownKeys) this.changed.fire();
    });
    sessions.whileOpen((session) => {
      session.tasks.add(this.restore(session));
      return vscode.Disposable.from(
        session.threads.onOpen((thread) => this.follow(session, thread)),
        session.threads.onDelete((key) => this.set(key, [])),
        new vscode.Disposable(() => {
          for (const note of this.all) if (note.session === session) this.set(note.key, []);
        }),
      );
    });
  }

  get all(): Note[] {
    return [...this.byThread.values()].flat();
  }

  /** Those of the threads that a chat is on, or that the side bar would open with. */
  get shown(): Note[] {
    return this.all.filter(
      ({ session, key }) =>
        key === session.record.value.current || this.chats.all.some((chat) => chat.key === key),
    );
  }

  dispose(): void {
    this.subscription.dispose();
    this.changed.dispose();
  }

  /** After a reload, the side bar's thread has its notes back before the panel is opened. */
  private async restore(session: Session): Promise<void> {
    const key = session.record.value.current;
    if (!key) return;
    const store = new ThreadStore(session.store).thread(key);
    const [{ attachments }, findings] = await Promise.all([readDraft(store), readFindings(store)]);
    if (!this.byThread.has(key)) this.set(key, notesOf({ session, key }, attachments, findings));
  }

  private follow(session: Session, thread: Thread): void {
    const { key, draft, findings } = thread;
    let seen: unknown[] = [];
    const update = () => {
      if (seen[0] === draft.attachments && seen[1] === findings.all) return;
      seen = [draft.attachments, findings.all];
      this.set(key, notesOf({ session, key }, draft.attachments, findings.all));
    };
    thread.onChange(update);
    thread.onEvent(({ type }) => type === "filesChanged" && this.changed.fire());
    update();
  }

  private set(key: string, notes: Note[]): void {
    const hadAny = !!this.byThread.get(key)?.length;
    this.byThread.set(key, notes);
    this.shownKeys = this.shown.map((note) => note.key).join();
    if (hadAny || notes.length > 0) this.changed.fire();
  }
}

const notesOf = (place: Place, attachments: Attachment[], findings: readonly StoredFinding[]): Note[] => [
  ...attachments.filter(isComment).map((comment) => ({ ...place, comment })),
  ...findings.filter(isShown).map((finding) => ({ ...place, finding })),
];
