import type { ThreadChanges } from "../changes";
import type { Checkout } from "../checkout/checkout";
import type { ThreadOptions } from "../messages/options";
import type { RequestCard } from "../messages/requests";
import type { Activity, ThreadView, Unavailable } from "../messages/view";
import type { Approvals } from "./approvals/approvals";
import { chipOf } from "./composer/attachment";
import type { Draft } from "./composer/draft";
import type { Outbox } from "./composer/outbox";
import type { Identity } from "./identity";
import type { CatchUp } from "./loading/catchUp";
import type { ContextReader } from "./loading/contextReader";
import type { Loader } from "./loading/loader";
import type { Preloader } from "./loading/preloader";
import type { Committer } from "./review/committer";
import type { ThreadServices } from "./services";
import type { ThreadSettings } from "./settings";
import type { SideQuestions } from "./side/sideQuestions";
import { isBusy, isRunning, isWorking } from "./state";
import type { Timeline } from "./transcript/timeline";
import type { FollowUps } from "./turns/followUps";
import type { Goal } from "./turns/goal";
import type { Running } from "./turns/running";
import type { Sender } from "./turns/sender";
import { worktreeView } from "./worktreeView";

interface Needs extends Pick<ThreadServices, "liveness" | "waitingIn"> {
  key: string;
  checkout: Pick<Checkout, "worktree">;
  identity: Identity;
  settings: ThreadSettings;
  running: Pick<Running, "state">;
  loader: Pick<Loader, "loaded" | "unavailable" | "unsandboxed">;
  preloader: Pick<Preloader, "preview">;
  catchUp: Pick<CatchUp, "isBehind">;
  contextReader: Pick<ContextReader, "usage">;
  timeline: Pick<Timeline, "title" | "givenName" | "info" | "remarks" | "steps">;
  draft: Pick<Draft, "attachments" | "unstored" | "empty">;
  outbox: Pick<Outbox, "view" | "unstored" | "inState" | "messages">;
  sender: Pick<Sender, "aboutToSend">;
  approvals: Pick<Approvals, "cards">;
  changes: Pick<ThreadChanges, "review">;
  committer: Pick<Committer, "view">;
  side: Pick<SideQuestions, "view">;
  goal: Pick<Goal, "view">;
  followUps: Pick<FollowUps, "any" | "step">;
  isShown: () => boolean;
}

/** What can be read of a thread. It is all derived from the parts on request, and none of it is kept here. */
export class ThreadStatus {
  constructor(private readonly needs: Needs) {}

  /** Codex's id. Before the first message it is that of a thread started ahead, which may yet be replaced. */
  get id(): string | undefined {
    return this.needs.loader.loaded?.threadId ?? this.needs.identity.threadId;
  }

  get title(): string {
    return this.needs.timeline.title;
  }

  /** Undefined while its title is only the start of its first message. */
  get name(): string | undefined {
    return this.needs.timeline.givenName;
  }

  /** When Codex had last written to it as it was read, in epoch milliseconds. */
  get updatedAt(): number | undefined {
    const { info } = this.needs.timeline;
    return info && info.updatedAt * 1000;
  }

  /** The running turn's checklist. */
  get steps(): ThreadView["steps"] {
    return this.needs.timeline.steps;
  }

  get folders(): string[] {
    return this.needs.settings.folders;
  }

  get started(): boolean {
    return this.needs.identity.started;
  }

  /** Nothing has been sent or typed in it. */
  get blank(): boolean {
    const { identity, draft, outbox } = this.needs;
    return !identity.threadId && draft.empty && !outbox.messages.length && !this.waiting.length;
  }

  /** The texts of the messages that wait for a time or an event. */
  get waiting(): string[] {
    return this.needs.waitingIn(this.needs.key);
  }

  get loaded(): boolean {
    return !!this.needs.loader.loaded;
  }

  get unavailable(): Unavailable | null {
    return this.needs.loader.unavailable;
  }

  get shown(): boolean {
    return this.needs.isShown();
  }

  /** A turn runs or is being started. */
  get running(): boolean {
    return isRunning(this.needs.running.state);
  }

  /** The same, or a sub-agent or a goal goes on. */
  get working(): boolean {
    return this.running || isWorking(this.needs.running.state);
  }

  /** The same, or a command or a follow-up goes on. */
  get busy(): boolean {
    return isBusy(this.needs.running.state) || this.hasFollowUp;
  }

  /** A message is on its way, or goes by itself when its time comes. */
  get hasPendingMessages(): boolean {
    return this.needs.outbox.inState("queued", "sending").length > 0;
  }

  get hasFollowUp(): boolean {
    return this.needs.followUps.any;
  }

  /** What a follow-up is doing between turns. */
  get followUpStep(): string | undefined {
    return this.needs.followUps.step;
  }

  /** The task goes on after the turn, with a queued message or a follow-up. */
  get hasMoreToDo(): boolean {
    return this.hasPendingMessages || this.hasFollowUp;
  }

  /** The draft or a message exists only in memory, since storing it failed. */
  get unstored(): boolean {
    return this.needs.draft.unstored || this.needs.outbox.unstored;
  }

  get requests(): RequestCard[] {
    return this.needs.approvals.cards;
  }

  get activity(): Extract<Activity, "waiting" | "running"> | undefined {
    const setup = this.needs.checkout.worktree?.setup.state;
    const waitsForSetup = this.running && !!setup && setup.step !== "running";
    if (this.requests.length || waitsForSetup) return "waiting";
    return this.running || this.followUpStep ? "running" : undefined;
  }

  /** Set whenever there is something for Stop to stop. */
  get turn(): ThreadView["turn"] {
    const { running, liveness, sender } = this.needs;
    if (this.running) return { unanswered: liveness.unanswered, stoppedAt: running.state.stoppedAt };
    return sender.aboutToSend ? {} : null;
  }

  /** The commands and sub-agents that go on after their turn, each under an id that `stopBackground` takes. */
  get background(): ThreadView["background"] {
    const { agents, announced, commands } = this.needs.running.state;
    const atWork = this.running ? [] : [...agents].filter(([id]) => announced.has(id));
    return [
      ...atWork.map(([id, name]) => ({ id, kind: "agent" as const, label: `Sub-agent ${name}` })),
      ...commands.map(({ itemId, command }) => ({ id: itemId, kind: "command" as const, label: command })),
    ];
  }

  /** What the next turn will run with. */
  get options(): ThreadOptions & ThreadSettings["access"] {
    return this.needs.settings.options(this.needs.loader.loaded?.reply);
  }

  /** All that a panel shows of the thread, but for its draft and rows. */
  get view(): Omit<ThreadView, "draft"> {
    const { key, settings, loader, catchUp, draft, outbox, timeline } = this.needs;
    const { checkout, preloader, contextReader, changes, committer, side } = this.needs;
    const { title, started, unavailable, turn, options, unstored, requests, background } = this;
    return {
      key,
      title,
      started,
      unavailable,
      turn,
      options,
      unstored,
      requests,
      background,
      loading: catchUp.isBehind && !unavailable,
      fullAccess: settings.fullAccess || (this.busy && loader.unsandboxed),
      otherFolders: settings.otherFolders,
      worktree: checkout.worktree ? worktreeView(checkout.worktree) : null,
      attachments: draft.attachments.map((each) => ({ id: each.id, ...chipOf(each) })),
      outbox: outbox.view,
      side: side.view,
      steps: timeline.steps,
      remarks: timeline.remarks,
      goal: this.needs.goal.view,
      context: preloader.preview,
      contextUsage: contextReader.usage ?? null,
      review: changes.review.list ?? null,
      commit: committer.view,
    };
  }
}
