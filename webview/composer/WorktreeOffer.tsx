import { Icon, IconButton } from "../controls/Icon";
import { act } from "../host";
import { show, view } from "../state";

/** Says that another thread is editing the same folder. Sending works as ever while it shows. */
export function WorktreeOffer() {
  const offer = view.worktreeOffer.value;
  if (!offer || view.unavailable.value) return null;
  const answer = (accept: boolean) => () => {
    act("worktreeOffer", { accept });
    show("composer");
  };
  return (
    <div class="upgrade" role="status">
      <Icon name="git-branch" />
      <p>
        “<bdi>{offer.other}</bdi>” is editing this folder.{" "}
        <button
          class="link"
          title="This thread gets a copy of the folder to itself, and takes its changes along"
          onClick={answer(true)}
        >
          {view.turn.value ? "Continue in a Worktree" : "Use a Worktree"}
        </button>
      </p>
      <IconButton icon="close" label="Stay in the folder" onClick={answer(false)} />
    </div>
  );
}
