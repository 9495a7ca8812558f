import type { Worktree } from "../checkout/worktree";
import type { WorktreeView } from "../messages/worktree";

export function worktreeView(worktree: Worktree): WorktreeView {
  const { name, site, record, task, problem, setup } = worktree;
  return {
    name,
    path: site.root,
    startsFrom: record.startsFrom,
    branch: record.branch,
    state: worktree.isPresent ? "ready" : worktree.isMissing ? "missing" : "away",
    task: task === "checking" ? undefined : task,
    problem,
    setup: setup.state && { ...setup.state },
    remarks: record.remarks,
    transfer: worktree.transfers.at(-1),
  };
}
