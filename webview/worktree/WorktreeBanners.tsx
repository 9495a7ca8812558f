import { Banner, type BannerProps } from "../controls/Banner";
import { act, run } from "../host";
import { view } from "../state";
import { SetupBanner } from "./Setup";

/** What keeps a worktree from being used, and what it was made without. */
export function WorktreeBanners() {
  const worktree = view.worktree.value;
  if (!worktree || worktree.task === "making" || view.movingTo.value) return null;
  if (view.unavailable.value?.cause === "archived") return null;
  const { state, problem, setup, remarks } = worktree;
  const recreate = () => run("recreateWorktree");

  if (problem) {
    const actions: BannerProps["actions"] = [["Retry", recreate]];
    if (!view.started.value) actions.push(["Work in the Folder", () => run("moveToFolder")]);
    return (
      <Banner tone="error" title="The worktree could not be made" actions={actions}>
        <p>{problem}</p>
      </Banner>
    );
  }
  if (state === "missing") {
    return (
      <Banner tone="warning" title="The worktree was deleted" actions={[["Recreate", recreate]]}>
        <p>
          Recreate brings back its commits, what it began with, and what Codex changed as far as checkpoints
          have it. Other edits there are gone.
        </p>
      </Banner>
    );
  }
  return (
    <>
      {remarks.length > 0 && (
        <Banner
          tone="warning"
          title="The worktree is not complete"
          onDismiss={() => act("dismissWorktreeRemarks", {})}
        >
          {remarks.map((text) => (
            <p>{text}</p>
          ))}
        </Banner>
      )}
      {setup && setup.step !== "running" && <SetupBanner {...setup} />}
    </>
  );
}
