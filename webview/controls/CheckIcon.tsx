import { type CheckResult, isFailure } from "../../src/messages/checks";
import { Icon } from "./Icon";

/** A result that is out of date has no colour, since it no longer speaks for the files. */
export function CheckIcon({ result }: { result: CheckResult }) {
  const name = result.status === "passed" ? "pass" : isFailure(result) ? "error" : "circle-slash";
  return (
    <span class={`check-icon ${result.outdated ? "outdated" : result.status}`}>
      <Icon name={name} />
    </span>
  );
}
