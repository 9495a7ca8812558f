import type { HistoryEntry } from "../../src/messages/actions";
import type { Activity } from "../../src/messages/view";
import { Icon } from "../controls/Icon";
import { age } from "../format";
import { act } from "../host";
import { view } from "../state";

const activities: Record<Activity, [icon: string, label: string]> = {
  running: ["loading", "Running"],
  waiting: ["bell-dot", "Waiting for you"],
  unread: ["circle-filled", "Unread"],
  unfinished: ["warning", "Did not finish"],
};

export function ThreadButton({ entry: { key, title, snippet, updatedAt } }: { entry: HistoryEntry }) {
  const activity = view.activity.value[key];
  return (
    <button
      class="thread-open"
      aria-current={key === view.key.value}
      title={title}
      onClick={() => act("openThread", {}, key)}
    >
      <span class="thread-line">
        {activity && (
          <Icon
            name={activities[activity][0]}
            label={activities[activity][1]}
            spin={activity === "running"}
          />
        )}
        <span class="clip">{title}</span>
        <span class="trailing">{updatedAt ? age(updatedAt) : "draft"}</span>
      </span>
      {snippet && <span class="clip quiet">{snippet}</span>}
    </button>
  );
}
