import path from "node:path";
import * as z from "zod";
import { Cached } from "../../base/cached";
import { errorMessage } from "../../base/errors";
import { displayPath } from "../../base/paths";
import { firstFormat, type Store } from "../../base/store";
import type { CommitPreview, ThreadChanges } from "../../changes";
import type { Checkout } from "../../checkout/checkout";
import { CommitRefused } from "../../git/commit";
import type { CommitView, MixedWay } from "../../messages/review";
import { plural } from "../../messages/words";
import type { Reporter } from "../events";
import type { ThreadServices } from "../services";
import { isRunning } from "../state";
import { warningNote } from "../transcript/asides";
import type { Timeline } from "../transcript/timeline";
import { outputTail } from "../transcript/toolRows";
import type { OneShot } from "../turns/oneShot";
import type { Running } from "../turns/running";
import { Branching } from "./branching";
import { draftMessage } from "./commitMessage";

const LISTED_FILES = 100;
/** A message that the user has typed or edited, until a commit has it. */
const format = firstFormat(z.object({ message: z.string().default("") }));

interface Needs extends Pick<ThreadServices, "tasks"> {
  files: Store;
  checkout: Pick<Checkout, "root" | "context" | "worktree">;
  changes: Pick<ThreadChanges, "commits" | "review" | "settled">;
  running: Pick<Running, "state">;
  timeline: Pick<Timeline, "note">;
  oneShot: OneShot;
  report: Reporter;
}

/** One commit on its way. Once it is cancelled, whatever it still waits for has no effect. */
interface Attempt {
  preview: CommitPreview;
  /** The repositories that come after this one. */
  rest: string[];
  chosen: Map<string, MixedWay>;
  view: Pick<CommitView, "step" | "message" | "revision" | "destination" | "problem">;
  /** The message is the user's, so no draft replaces it unasked. */
  isTyped: boolean;
  drafting?: AbortController;
  stopper: AbortController;
}

/** Takes the user from "commit this thread's changes" to a commit: choices, a drafted message, then Git. */
export class Committer {
  private attempt: Attempt | undefined;
  private opening: Promise<void> | undefined;
  private committing = Promise.resolve();
  private typed: Promise<Cached<{ message: string }>> | undefined;
  private revisions = 0;
  private readonly branching: Branching;

  constructor(private readonly needs: Needs) {
    this.branching = new Branching(needs);
  }

  get view(): CommitView | null {
    if (!this.attempt) return null;
    const { checkout, changes } = this.needs;
    const { preview, view, drafting } = this.attempt;
    const { files, mixed, ignored } = preview;
    const unsure = changes.review.list?.unsureCount;
    return {
      ...view,
      drafting: !!drafting,
      names: files.slice(0, LISTED_FILES),
      fileCount: files.length,
      mixed: mixed.map((file) => ({ ...file, label: displayPath(checkout.root, file.path) })),
      notes: [
        ...(ignored.length > 0 ? [`Leaves out ${plural(ignored.length, "file")} that Git ignores.`] : []),
        ...(unsure ? [`Leaves out ${plural(unsure, "unsure change")}.`] : []),
      ],
    };
  }

  /** Rejects, with the reason, if there is nothing to commit. Without a message, one is drafted. */
  async begin(message?: string): Promise<void> {
    if (!this.attempt) await (this.opening ??= this.open(message).finally(() => (this.opening = undefined)));
    else if (message) this.offer(this.attempt, message, true);
  }

  /** Keeps a worktree's work as a new branch: at once, or after the card if there is something to commit. */
  async beginBranch(name: string): Promise<void> {
    const { changes } = this.needs;
    await this.opening?.catch(() => undefined);
    await this.committing;
    await this.cancel();
    this.requireNoTurn();
    await changes.settled();
    const tops = await changes.commits.repositories();
    this.branching.wanted = name;
    await this.goOnWith(tops, tops.length > 1).finally(
      () => this.attempt ?? (this.branching.wanted = undefined),
    );
  }

  setMessage(message: string): void {
    const { attempt } = this;
    if (!attempt) return;
    attempt.drafting?.abort();
    attempt.isTyped = true;
    this.show(attempt, { message });
    this.remember(message);
  }

  redraft(): void {
    if (this.attempt?.view.step === "ready") this.needs.tasks.add(this.draft(this.attempt));
  }

  async choose(file: string, way: MixedWay): Promise<void> {
    const { attempt } = this;
    if (!attempt || attempt.view.step === "committing") return;
    const chosen = (attempt.chosen = new Map(attempt.chosen).set(file, way));
    const mixed = attempt.preview.mixed.map((each) => ({ ...each, chosen: chosen.get(each.path) }));
    attempt.preview = { ...attempt.preview, mixed };
    this.show(attempt, { step: "preparing", problem: undefined });
    try {
      const preview = await this.needs.changes.commits.preview(attempt.preview.top, chosen);
      if (chosen !== attempt.chosen) return;
      attempt.preview = preview;
      this.draftIfDue(attempt);
    } finally {
      if (chosen === attempt.chosen) this.show(attempt, { step: "ready" });
    }
  }

  /** Never rejects: a failure shows in the view. */
  confirm(message: string): Promise<void> {
    const { attempt } = this;
    if (attempt?.view.step !== "ready") return this.committing;
    const title = obstacleTo(attempt.preview) ?? (message.trim() ? undefined : "The commit needs a message.");
    this.show(attempt, {
      message,
      step: title ? "ready" : "committing",
      problem: title ? { title } : undefined,
    });
    if (title) return this.committing;
    attempt.drafting?.abort();
    return (this.committing = this.commit(attempt, message).catch((error: unknown) => {
      const output = error instanceof CommitRefused ? outputTail(error.output).text : undefined;
      this.show(attempt, { step: "ready", problem: { title: errorMessage(error), output } });
    }));
  }

  /** Also ends a hook that is running. A message that the user has typed is there again the next time. */
  async cancel(): Promise<void> {
    const { attempt } = this;
    attempt?.drafting?.abort();
    attempt?.stopper.abort();
    await this.committing;
    if (this.attempt === attempt) this.attempt = undefined;
    this.branching.wanted = undefined;
    this.needs.report.changed();
    await (await this.typed)?.flush().catch(() => undefined);
  }

  private async open(message: string | undefined): Promise<void> {
    const { changes } = this.needs;
    this.requireNoTurn();
    await changes.settled();
    const tops = await changes.commits.repositories();
    if (await this.openFirstOf(tops, message, tops.length > 1)) return;
    const { list } = changes.review;
    throw new Error(
      list && list.fileCount > list.undoneCount && tops.length === 0
        ? "This thread's changes are not in a Git repository. Run git init in the folder first."
        : "There is nothing to commit: this thread's changes are all committed, undone, unsure or ignored by Git.",
    );
  }

  /** False if none of these repositories has anything to commit. */
  private async openFirstOf(
    tops: string[],
    given: string | undefined,
    isOneOfMany: boolean,
  ): Promise<boolean> {
    for (const [index, top] of tops.entries()) {
      const preview = await this.needs.changes.commits.preview(top, new Map());
      if (preview.names.length + preview.mixed.length === 0) continue;
      const branch = await this.branching.destination(top);
      const destination = isOneOfMany ? `${path.basename(top)}, ${branch}` : branch;
      const message = given ?? (await this.stored()).value.message;
      const attempt: Attempt = {
        preview,
        rest: tops.slice(index + 1),
        chosen: new Map(),
        stopper: new AbortController(),
        view: { step: "ready", message: "", revision: 0, destination },
        isTyped: false,
      };
      this.attempt = attempt;
      this.offer(attempt, message, !!message);
      this.draftIfDue(attempt);
      return true;
    }
    return false;
  }

  private async commit(attempt: Attempt, message: string): Promise<void> {
    const { changes, timeline, report, tasks } = this.needs;
    const { preview, chosen, stopper, rest } = attempt;
    this.requireNoTurn();
    await changes.settled();
    const outcome = await changes.commits.commit(preview, chosen, message, stopper.signal);
    if ("outdated" in outcome) {
      attempt.preview = outcome.outdated;
      throw new Error("The changes are no longer those that were shown. Check the files and commit again.");
    }
    this.attempt = undefined;
    this.remember("");
    const text = `Committed ${outcome.commit.slice(0, 7)}: ${message.trim().split("\n")[0] ?? ""}`;
    timeline.note({ kind: "note", icon: "git-commit", text });
    const [first, ...more] = outcome.changedByHooks;
    if (first) {
      const files = more.length > 0 ? `${first} and ${plural(more.length, "other file")}` : first;
      timeline.note(
        warningNote(`A hook staged ${files} again, so the commit has all that was on disk there.`),
      );
    }
    await this.branching.committed(preview.top);
    await changes.settled();
    report.changed();
    if (!stopper.signal.aborted) tasks.add(this.goOnWith(rest, true));
  }

  private async goOnWith(tops: string[], isOneOfMany: boolean): Promise<void> {
    if (!(await this.openFirstOf(tops, undefined, isOneOfMany))) await this.branching.create();
  }

  /** A draft describes the commit, so it waits for the choices that decide what that is. */
  private draftIfDue(attempt: Attempt): void {
    const isDue = !attempt.isTyped && !obstacleTo(attempt.preview);
    if (isDue && attempt === this.attempt) this.needs.tasks.add(this.draft(attempt));
  }

  private async draft(attempt: Attempt): Promise<void> {
    const { checkout, oneShot } = this.needs;
    attempt.drafting?.abort();
    const { signal } = (attempt.drafting = new AbortController());
    this.show(attempt, { problem: undefined });
    try {
      const isExcluded = (file: string) => checkout.context.isExcluded(file);
      this.offer(attempt, await draftMessage(attempt.preview, isExcluded, oneShot, signal), false);
    } catch (error) {
      const title = `No message was drafted: ${errorMessage(error).replace(/\.$/, "")}. Write one, or try again.`;
      if (!signal.aborted) this.show(attempt, { problem: { title } });
    } finally {
      if (attempt.drafting.signal === signal) attempt.drafting = undefined;
      this.show(attempt, {});
    }
  }

  private offer(attempt: Attempt, message: string, isTyped: boolean): void {
    if (isTyped) attempt.drafting?.abort();
    attempt.isTyped = isTyped;
    this.remember(isTyped ? message : "");
    this.show(attempt, { message, revision: ++this.revisions });
  }

  private show(attempt: Attempt, change: Partial<Attempt["view"]>): void {
    Object.assign(attempt.view, change);
    this.needs.report.changed();
  }

  private stored(): Promise<Cached<{ message: string }>> {
    return (this.typed ??= Cached.open(this.needs.files.document("commit", format)));
  }

  private remember(message: string): void {
    this.needs.tasks.run(async () => {
      const stored = await this.stored();
      if (stored.value.message !== message) await stored.update(() => ({ message }));
    });
  }

  private requireNoTurn(): void {
    if (isRunning(this.needs.running.state)) {
      throw new Error("Codex is still at work in this thread. Wait for the turn or stop it, then commit.");
    }
  }
}

function obstacleTo({ names, mixed }: CommitPreview): string | undefined {
  if (mixed.some(({ chosen }) => !chosen)) {
    return "Choose what to do with each file that has other edits too.";
  }
  return names.length === 0 ? "With these choices there is nothing to commit." : undefined;
}
