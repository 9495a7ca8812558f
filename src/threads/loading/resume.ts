import { setTimeout as sleep } from "node:timers/promises";
import type { GoalInfo } from "../../protocol/goal";
import type { LoadParams } from "../../protocol/threads";
import type { Connection } from "../../server/connection";
import { ifRefused } from "../../server/errors";
import type { Link } from "../../server/server";
import { isRefusal } from "./errors";

/** How long a refusal is retried. A thread takes a moment to close, and a window that reloads to let go of it. */
const patienceMs = (error: unknown) =>
  isRefusal(error, /is closing/) ? 15_000 : isRefusal(error, /active writer/) ? 1500 : 0;

/** Resumes a stored thread without starting a turn in it. `goalRead` is called before Codex can report on the goal. */
export async function resumeThread(
  { connection, attached }: Link,
  threadId: string,
  params: LoadParams,
  goalRead: (goal: GoalInfo | null) => void,
) {
  const began = performance.now();
  // Only this reply has the unfinished items of a turn that went on without us, on the user's own server.
  const initialTurnsPage = attached ? ({ limit: 1, itemsView: "full" } as const) : undefined;
  for (;;) {
    try {
      goalRead(await pauseGoal(connection, threadId, params));
      return await connection.request("thread/resume", {
        threadId,
        ...params,
        excludeTurns: true,
        initialTurnsPage,
      });
    } catch (error) {
      if (performance.now() - began >= patienceMs(error)) throw error;
    }
    await sleep(25);
  }
}

/** Codex sets an active goal going as soon as its thread is resumed, so the goal is paused first. */
async function pauseGoal(
  connection: Connection,
  threadId: string,
  params: LoadParams,
): Promise<GoalInfo | null> {
  const { goal } = await connection.request("thread/goal/get", { threadId }).catch(ifRefused({ goal: null }));
  if (goal?.status !== "active") return goal ?? null;
  const { status } = (await connection.request("thread/read", { threadId })).thread;
  // It has gone on without us on the user's own server, and is left to run.
  if (status.type === "active") return goal;
  if (status.type === "notLoaded") {
    // This resume has goals off. It fails if another process has the thread, whose goal is not ours to pause.
    const config = { ...params.config, "features.goals": false };
    await connection.request("thread/resume", { threadId, ...params, config, excludeTurns: true });
  }
  const paused = await connection.request("thread/goal/set", { threadId, status: "paused" });
  await connection.request("thread/unsubscribe", { threadId });
  return paused.goal;
}
