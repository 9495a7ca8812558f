import pLimit from "p-limit";
import type { Thread } from "../../threads";
import { Stall } from "./stall";

/** Pauses a goal whose turns do nothing. Codex would start one after another until the quota is gone. */
export function watchGoal(thread: Thread): void {
  const inOrder = pLimit(1);
  let stall = new Stall();
  let lastChanged = new Set<string>();

  /** A dev server or a test report changes the same files in turn after turn, which is no progress in itself. */
  function hasChangedOtherFiles(turnId: string): boolean {
    const paths = thread.changes.summary(turnId)?.files.map(({ path }) => path) ?? [];
    const before = lastChanged;
    lastChanged = new Set(paths);
    return paths.some((path) => !before.has(path));
  }

  async function judge(turnId: string, run: Stall): Promise<void> {
    const rows = thread.transcript.rows.filter((row) => row.turnId === turnId);
    await thread.changes.settled();
    const reason = run.after(rows, hasChangedOtherFiles(turnId));
    if (reason && run === stall && !thread.isClosed) await thread.goal.pause(reason);
  }

  thread.onEvent((event) => {
    if (event.type !== "turnEnded") return undefined;
    if (event.goal === "active") return inOrder(judge, event.turnId, stall);
    stall = new Stall();
    return undefined;
  });
}
