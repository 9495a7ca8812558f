import type { PanelCommand } from "../../src/messages/actions";
import type { Destination } from "../../src/messages/worktree";
import { beforeSending } from "../composer/draft";
import { Icon } from "../controls/Icon";
import { attempt } from "../host";
import { failure, show, view } from "../state";

const places: { place: Destination; label: string; icon: string; command: PanelCommand; hint: string }[] = [
  {
    place: "folder",
    label: "Folder",
    icon: "folder",
    command: "moveToFolder",
    hint: "Codex changes the files that you have open",
  },
  {
    place: "worktree",
    label: "Worktree",
    icon: "git-branch",
    command: "moveToWorktree",
    hint: "Codex changes a copy of its own, until you apply its work",
  },
];

/** Where the next message will run. */
export const destination = (): Destination =>
  view.movingTo.value ?? (view.worktree.value ? "worktree" : "folder");

/** Chooses where a thread with no message yet is to work. */
export function PlaceSwitch() {
  const chosen = destination();
  const start = view.worktree.value?.startsFrom;
  const go = (command: PanelCommand) => {
    failure.value = undefined;
    beforeSending(attempt("command", { command }));
    show("composer");
  };
  return (
    <div class="place-switch">
      <div role="group" aria-label="Where to work">
        {places.map(({ place, label, icon, command, hint }) => (
          <button
            key={place}
            aria-pressed={place === chosen}
            title={hint}
            onClick={() => (place === chosen ? show("composer") : go(command))}
          >
            <Icon name={icon} />
            {label}
          </button>
        ))}
      </div>
      {/* It keeps its room, so that nothing moves under the pointer. */}
      <p class="quiet" style={{ visibility: chosen === "worktree" ? undefined : "hidden" }}>
        <span>Starts from</span>
        <button class="link clip" title="Choose a branch" onClick={() => go("pickWorktreeStart")}>
          {start ?? "the folder as it is"}
        </button>
      </p>
    </div>
  );
}
