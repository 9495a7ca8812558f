import type { Activity } from "../../messages/view";

const words: Record<Activity, string> = {
  waiting: "waiting",
  unfinished: "unfinished",
  running: "running",
  unread: "finished",
};

/** Such as "1 waiting, 2 running". Empty if no thread is doing or wanting anything. */
export function countActivities(activities: Activity[]): string {
  return Object.entries(words)
    .flatMap(([activity, word]) => {
      const count = activities.filter((each) => each === activity).length;
      return count ? `${count} ${word}` : [];
    })
    .join(", ");
}
