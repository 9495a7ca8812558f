import type { ReviewTarget } from "../../protocol/threads";
import type { Identity } from "../identity";
import type { Loader } from "../loading/loader";
import type { Lock, ThreadServices } from "../services";
import { isRunning } from "../state";
import type { TurnNotes } from "../transcript/turnNotes";
import type { Preparer } from "./prepare";
import type { Questions } from "./questions";
import type { Running } from "./running";
import type { TurnAttempt, TurnStarter } from "./starter";

interface Needs extends Pick<ThreadServices, "tasks"> {
  identity: Identity;
  loader: Loader;
  running: Running;
  questions: Questions;
  preparer: Preparer;
  starter: TurnStarter;
  notes: TurnNotes;
  lock: Lock;
}

/** Starts the turns that have no message, and so do not queue. Each resolves once Codex has accepted it. */
export class StandaloneTurns {
  constructor(private readonly needs: Needs) {}

  review(target: ReviewTarget): Promise<void> {
    const { questions, preparer, notes, tasks } = this.needs;
    return this.start(async (attempt) => {
      await questions.aboutSaving(attempt.signal);
      const { loaded, helpersLack } = await preparer.forReview(attempt.signal);
      await attempt.request(async () => {
        const { turn } = await loaded.connection.request("review/start", {
          threadId: loaded.threadId,
          target,
        });
        if (helpersLack.length) tasks.add(notes.add(turn.id, { helpersLack }));
        return turn.id;
      });
    });
  }

  compact(): Promise<void> {
    const { identity, loader } = this.needs;
    return this.start(async (attempt) => {
      if (!identity.started) throw new Error("This thread has nothing to compact yet.");
      const { connection, threadId } = (await loader.ensure({ signal: attempt.signal })).loaded;
      await attempt.request(() => connection.request("thread/compact/start", { threadId }).then(() => ""));
    });
  }

  private start(steps: (attempt: TurnAttempt) => Promise<void>): Promise<void> {
    const { lock, running, starter } = this.needs;
    const askedAt = performance.now();
    return lock(async () => {
      if (isRunning(running.state)) {
        throw new Error("Codex is still working in this thread. Wait for the turn, or stop it.");
      }
      const attempt = starter.begin("user", askedAt);
      await steps(attempt).finally(() => attempt.end());
    });
  }
}
