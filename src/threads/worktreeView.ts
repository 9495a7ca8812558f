import type { Worktree } from "../checkout/worktree";
import type { WorktreeView } from "../messages/worktree";
import { outputTail } from "./transcript/toolRows";

const SHOWN_REMARKS = 5;

export function worktreeView(worktree: Worktree): WorktreeView {
  const { name, site, record, task, problem, setup, transfers } = worktree;
  const canUndo = (kind: string) => transfers.some((each) => each.kind === kind && !each.isUndone);
  const more = record.remarks.length - SHOWN_REMARKS;
  return {
    name,
    path: site.root,
    startsFrom: record.startsFrom,
    branch: record.branch,
    state: worktree.isPresent ? "ready" : worktree.isMissing ? "missing" : "away",
    task: task === "checking" ? undefined : task,
    problem,
    setup: setup.state && { ...setup.state, output: outputTail(setup.state.output).text },
    remarks: [...record.remarks.slice(0, SHOWN_REMARKS), ...(more > 0 ? [`And ${more} more.`] : [])],
    transfer: transfers.at(-1),
    canUndo: { apply: canUndo("apply"), update: canUndo("update") },
  };
}
