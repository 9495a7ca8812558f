import { useEffect, useState } from "preact/hooks";
import { hostNow } from "../host";

/** The milliseconds since a time on the host's clock, renewed each second. With no time, no timer runs. */
export function useElapsed(since: number | undefined): number | undefined {
  const [, tick] = useState(0);
  useEffect(() => {
    if (since === undefined) return;
    const timer = setInterval(() => tick((count) => count + 1), 1000);
    return () => clearInterval(timer);
  }, [since]);
  return since === undefined ? undefined : Math.max(0, hostNow() - since);
}
