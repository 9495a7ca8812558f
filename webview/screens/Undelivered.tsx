import { clockTime } from "../../src/messages/usage";
import { Banner } from "../controls/Banner";
import { act, run } from "../host";
import { view } from "../state";

/** Says that the notification address was not reached, which has no bearing on how the work went. */
export function Undelivered() {
  const undelivered = view.undelivered.value;
  if (!undelivered) return null;
  const { count, at, text, reason } = undelivered;
  return (
    <Banner
      tone="warning"
      title={count > 1 ? `${count} notifications were not delivered` : "A notification was not delivered"}
      actions={[["Check the Address…", () => run("setNotificationAddress")]]}
      onDismiss={() => act("dismissUndelivered", {})}
    >
      <p>{reason}</p>
      <p class="quiet">
        {clockTime(at)} · {text}
      </p>
    </Banner>
  );
}
