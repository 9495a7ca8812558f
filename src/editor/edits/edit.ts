import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Anchor, Mark } from "../../changes";
import type { Session } from "../../session/session";
import {
  newThreadKey,
  type Submission,
  type SubmitRequest,
  type Thread,
  type TurnOutcome,
} from "../../threads";
import type { Chats } from "../chat/chats";
import { inert } from "../shared/dialogs";
import { setting } from "../shared/settings";

const MAX_QUOTED_CHARS = 300;
const CONTINUE = "Continue in Chat";

const isOfTurn = (id: string | undefined) => (mark: Mark) => mark.changes.some(({ turn }) => turn.id === id);

interface Needs {
  session: Session;
  chats: Pick<Chats, "all" | "goTo">;
  uri: vscode.Uri;
  anchor: Anchor;
  changed: () => void;
  /** For a file of a worktree, that worktree's thread. The edit is then one of its turns. */
  key: string | undefined;
}

/** One "Edit with Codex…": a turn in a thread of its own, which is archived afterwards unless the user goes on in it. */
export class Edit {
  readonly id = randomUUID();
  private readonly key: string;
  state: "running" | "waiting" | "stopping" | "ended" = "running";
  private submission: Submission | undefined;
  private turnId: string | undefined;
  private isContinued = false;
  private archiving: Promise<boolean> | undefined;

  constructor(readonly needs: Needs) {
    this.key = needs.key ?? newThreadKey();
  }

  /** The user has yet to keep or undo some of it. */
  get isUnreviewed(): boolean {
    const { marks } = this.needs.session.checkout.changes;
    return !this.isContinued && marks.files.some(isOfTurn(this.turnId));
  }

  run(request: SubmitRequest): Promise<void> {
    const { session, chats } = this.needs;
    return session.threads.use(this.key, async (thread) => {
      if (this.isCancelled()) return this.setState("ended");
      this.submission = thread.submit({ ...request, untitled: !this.needs.key });
      // It counts as on screen, since its lines say how it goes.
      const watching = vscode.Disposable.from(
        thread.show(),
        thread.onEvent(({ type }) => type.startsWith("approval") && this.requestsChanged(thread)),
      );
      try {
        this.turnId = await this.submission.started;
        const outcome = await this.submission.finished;
        await thread.changes.settled();
        const isInChat = this.isContinued || chats.all.some((chat) => chat.thread === thread);
        const news = this.isCancelled() || isInChat ? undefined : newsOf(thread, outcome, this.turnId);
        // An edit that went wrong stays in History, with its instruction.
        const isOver = outcome.status === "completed" || outcome.status === "stopped";
        if (isOver && !isInChat && !this.needs.key) {
          this.archiving = session.threads.archive(thread).then(
            () => true,
            () => false,
          );
        }
        if (news) void this.tell(news);
        await this.archiving;
      } finally {
        watching.dispose();
        this.setState("ended");
      }
    });
  }

  async cancel(): Promise<void> {
    if (this.state === "ended") return;
    this.setState("stopping");
    await this.submission?.cancel();
  }

  async continueInChat(): Promise<void> {
    const { session, chats, changed } = this.needs;
    const archiving = this.isContinued ? undefined : this.archiving;
    this.isContinued = true;
    changed();
    if (await archiving) await session.threads.use(this.key, (thread) => thread.restore());
    await chats.goTo({ session, key: this.key }, this.state === "waiting" ? "request" : "composer");
  }

  private isCancelled(): boolean {
    return this.state === "stopping";
  }

  private requestsChanged({ status: { requests } }: Thread): void {
    if (this.isCancelled()) return;
    // A change to a file is asked about at its lines.
    const needsChat = requests.some(({ files }) => files.length === 0);
    if (needsChat && this.state === "running" && !this.isContinued) {
      void this.tell("Codex is waiting for you.");
    }
    this.setState(requests.length > 0 ? "waiting" : "running");
  }

  private async tell(news: string): Promise<void> {
    if (await vscode.window.showInformationMessage(inert(news), CONTINUE)) await this.continueInChat();
  }

  private setState(state: Edit["state"]): void {
    this.state = state;
    this.needs.changed();
  }
}

/** Undefined where the marks say it all. */
function newsOf({ changes, transcript }: Thread, outcome: TurnOutcome, turnId = ""): string | undefined {
  if (outcome.status === "discarded" || outcome.status === "stopped") return undefined;
  if (outcome.status === "held") return `The edit was not sent. ${outcome.reason}`;
  if (outcome.status !== "completed") {
    const last = transcript.rows.at(-1);
    return `The edit did not finish. ${(last?.kind === "turn" && last.problem?.title) || ""}`.trim();
  }
  if (changes.review.unreviewed.some(isOfTurn(turnId)) && setting("reviewMarks")) return undefined;
  const answer = transcript.rows.findLast((row) => row.kind === "agent")?.text ?? "";
  const lead = changes.summary(turnId) ? "Codex has made the edit." : "Codex changed nothing.";
  return `${lead} ${answer.length > MAX_QUOTED_CHARS ? `${answer.slice(0, MAX_QUOTED_CHARS)}…` : answer}`.trim();
}
