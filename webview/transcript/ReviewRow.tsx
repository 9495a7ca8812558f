import { placeLabel } from "../../src/messages/links";
import type { Finding, RowOf } from "../../src/messages/rows";
import { withoutBackticks } from "../../src/messages/words";
import { Exact } from "../controls/Exact";
import { act } from "../host";
import { Link } from "../markdown/Link";
import { Markdown } from "../markdown/Markdown";
import { named } from "../state";

const outcomes = { sent: "Sent to Codex", dismissed: "Dismissed" };

function Entry({ id, title, body, label, first, last, state }: Finding) {
  const place = placeLabel(label, [first - 1, last]);
  return (
    <li class="finding" aria-label={title}>
      <strong>
        <Exact text={withoutBackticks(title)} />
      </strong>
      {state !== "dismissed" && <Markdown text={body} />}
      <div class="links">
        <Link href={place}>{named(place)}</Link>
        {state === "open" ? (
          <>
            <button class="link" onClick={() => act("finding", { id, action: "fix" })}>
              Fix
            </button>
            <button class="link" onClick={() => act("finding", { id, action: "dismiss" })}>
              Dismiss
            </button>
          </>
        ) : (
          state && <span class="quiet">{outcomes[state]}</span>
        )}
      </div>
    </li>
  );
}

export function ReviewRow({ row: { summary, findings } }: { row: RowOf<"review"> }) {
  return (
    <div class="card">
      {summary && <Markdown text={summary} />}
      {findings.length > 0 && (
        <ul>
          {findings.map((finding) => (
            <Entry key={finding.id} {...finding} />
          ))}
        </ul>
      )}
    </div>
  );
}
