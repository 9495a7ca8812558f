import { unlessAborted } from "../../base/abort";
import { type Disposable, until } from "../../base/emitter";
import { isNothing } from "../../checkout/worktree";
import { endingOf } from "../../session/alerts";
import type { Session } from "../../session/session";
import { lastFooter, newThreadKey, readOutbox, type Thread } from "../../threads";
import type { Checks } from "../checks/checks";
import { grantedBy } from "./access";
import type { Ending, Plan, Progress, Run } from "./schedule";
import type { Runner } from "./schedules";
import { type Facts, verdictOn } from "./verdict";
import { triggerLabel } from "./words";

const KEPT_CHARS = { answer: 300, problem: 300 };

type Report = (progress: Progress) => Promise<void>;
type End = Pick<Facts, "ending" | "problem">;

/** Carries out each run in a new thread, through the thread's facade. */
export class ThreadRunner implements Runner {
  constructor(
    private readonly session: Session,
    private readonly checks: Pick<Checks, "set" | "resultOf">,
  ) {}

  async run(plan: Plan, run: Run, report: Report, signal: AbortSignal): Promise<Ending> {
    const { session, checks } = this;
    await unlessAborted(signal, () => this.requireAsPlanned(plan));
    const noWorktree = plan.inWorktree ? await session.worktrees.whyNot() : undefined;
    const key = plan.inWorktree && !noWorktree ? await session.worktrees.newThread() : newThreadKey();
    await session.presetThread(key, plan.options);
    await report({ thread: key, noWorktree });

    return session.threads.use(key, async (thread) => {
      if (plan.check) await checks.set(thread, plan.check);
      signal.throwIfAborted();
      const following = [session.threads.unseen.withholdFinished(key), this.reportWaiting(thread, report)];
      try {
        const trigger = { kind: "schedule", label: triggerLabel(plan, run) } as const;
        const { started } = thread.submit({ text: plan.text, origin: "automation", trigger, untitled: true });
        const named = this.logFailure(
          started.then(async (turn) => (turn && plan.name ? thread.rename(plan.name) : undefined)),
        );
        return await unlessAborted(signal, async () => {
          const [end] = await Promise.all([this.endOf(thread), named]);
          // A sub-agent can outlive its turn, and what it changes then is the run's work too.
          if (end.ending === "finished") await until(thread.onChange, () => !thread.status.working);
          return this.conclude(thread, plan, end);
        });
      } finally {
        for (const each of following) each.dispose();
      }
    });
  }

  async withdraw(key: string): Promise<boolean> {
    const { threads, threadStore } = this.session;
    const messages = await readOutbox(threadStore.thread(key));
    const own = messages.filter(({ trigger }) => trigger?.kind === "schedule");
    await threads.unseen.refresh();
    await threads.use(key, async (thread) => {
      for (const { id } of own) await thread.queue.discard(id);
      const { status, draft } = thread;
      const mayHaveGone = status.started || own.some(({ unsent }) => !unsent);
      const isEmpty = !mayHaveGone && own.length === messages.length && draft.empty && !status.shown;
      if (isEmpty) await this.logFailure(threads.delete(thread));
    });
    return key in threads.activity;
  }

  /** A run with other access, or without its skill, would look like a success. */
  private async requireAsPlanned({ options, granted, skills }: Plan): Promise<void> {
    const { session } = this;
    if (granted && granted !== grantedBy(options, await session.readAccessRules())) {
      throw new Error(
        "Codex's config now gives other access than when this was scheduled. Edit the schedule to choose again.",
      );
    }
    const usable = skills.length > 0 ? await session.checkout.context.skills() : [];
    const gone = skills.find((name) => !usable.some((skill) => skill.name === name));
    if (gone) {
      throw new Error(`The skill $${gone} is gone or turned off. Bring it back, or edit the schedule.`);
    }
  }

  private reportWaiting(thread: Thread, report: Report): Disposable {
    let last: Progress["outcome"] = "running";
    return thread.onChange(() => {
      const outcome = thread.status.activity === "waiting" ? "waiting" : "running";
      if (outcome !== last) this.session.tasks.add(report({ outcome }));
      last = outcome;
    });
  }

  private endOf(thread: Thread): Promise<End> {
    const { status, queue } = thread;
    const isIdle = () => !status.working && !status.hasMoreToDo;
    return new Promise((resolve) => {
      const end = (ending: End["ending"], problem?: string) => {
        for (const each of listeners) each.dispose();
        resolve({ ending, problem });
      };
      const listeners = [
        thread.onEvent((event) => {
          const ending = endingOf(event, thread);
          if (ending) end(ending, event.type === "messageHeld" ? event.reason : undefined);
          else if (event.type === "turnEnded" && event.status === "disconnected") end("disconnected");
        }),
        // The user can also end the work between turns, by taking back the message or pausing the goal that was next.
        thread.onChange(async () => {
          if (!isIdle()) return;
          await queue.settled();
          if (isIdle()) end("stopped");
        }),
      ];
    });
  }

  private async conclude(thread: Thread, plan: Plan, { ending, problem }: End): Promise<Ending> {
    const { threads } = this.session;
    const { changes, checkout, transcript } = thread;
    await changes.settled();
    const { fileCount = 0, unsureCount = 0 } = changes.summary() ?? {};
    // A worktree is the run's alone, so all that differs there counts, whoever wrote it.
    const inWorktree = ending === "finished" ? await checkout.worktree?.losses() : undefined;
    const said = transcript.rows.filter((row) => row.kind === "agent");
    const turn = lastFooter(transcript.rows)?.problem;
    const verdict = verdictOn({
      ending,
      problem: (problem ?? (turn && `${turn.title}. ${turn.detail}`))?.slice(0, KEPT_CHARS.problem),
      files: Math.max(fileCount + unsureCount, inWorktree?.fileCount ?? 0),
      commits: inWorktree?.commits ?? 0,
      hasCheck: !!plan.check,
      check: this.checks.resultOf(thread.key),
      asks: said.some(({ questions }) => questions),
      wantsAnswer: !!plan.wantsAnswer,
    });

    if (verdict.outcome === "nothing") {
      // Whatever keeps the thread in the list does not change how the run went.
      await this.logFailure(this.putAway(thread));
    } else if (ending === "finished") {
      threads.unseen.raise(thread, verdict.outcome === "failed" ? "checkFailed" : "finished");
    }
    const answer = said.at(-1)?.text.slice(0, KEPT_CHARS.answer).toWellFormed();
    return { ...verdict, answer, announced: ending !== "disconnected" };
  }

  private async logFailure(work: Promise<void>): Promise<void> {
    this.session.tasks.add(work);
    await Promise.allSettled([work]);
  }

  /** Archives the thread and deletes its worktree, which holds no work. One that the user is at is left alone. */
  private async putAway(thread: Thread): Promise<void> {
    const { status, draft, checkout } = thread;
    if (status.shown || status.turn || !draft.empty) return;
    await thread.stopBackground((await thread.listCommands()).map(({ itemId }) => itemId));
    await this.session.threads.archive(thread);
    const { state, losses } = checkout.worktree?.record ?? {};
    if (state === "saved" && isNothing(losses)) await checkout.worktree?.discard();
  }
}
