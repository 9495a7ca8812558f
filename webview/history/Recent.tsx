import { useQuery } from "../controls/useQuery";
import { ask } from "../host";
import { show } from "../state";
import { ThreadButton } from "./ThreadButton";

/** Read once, so that no thread moves as the user reaches for it. */
export function Recent() {
  const entries = useQuery(() => ask("recentThreads", {}), []);
  if (!entries?.length) return null;
  return (
    <div>
      <div class="welcome-label">
        <h3>Recent</h3>
        <button class="link" onClick={() => show("history")}>
          View all
        </button>
      </div>
      <ul aria-label="Recent">
        {entries.map((entry) => (
          <li key={entry.key} class="thread">
            <ThreadButton entry={entry} />
          </li>
        ))}
      </ul>
    </div>
  );
}
