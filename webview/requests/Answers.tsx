import type { Choice, RequestCard } from "../../src/messages/requests";
import { Icon } from "../controls/Icon";
import { answerKey } from "../controls/keys";
import { Menu, type MenuItem } from "../controls/Menu";
import { Button } from "../controls/toolkit";

interface AnswersProps {
  card: RequestCard;
  /** The keys for Approve and Decline would answer this card. */
  keyed: boolean;
  choose: (choice: number) => void;
  /** Undefined where no reason can be given. */
  giveReason?: () => void;
}

/** Approve and Decline, each with the choices that go further in its menu. */
export function Answers({ card, keyed, choose, giveReason }: AnswersProps) {
  const withRole = (wanted: Choice["role"]): MenuItem[] =>
    card.choices.flatMap(({ label, role, consequence }, index) =>
      role === wanted
        ? { label, detail: consequence, grants: role === "grant", run: () => choose(index) }
        : [],
    );
  const reason = giveReason && {
    label: "Give a reason",
    detail: "Tell Codex why, or what to do instead.",
    run: giveReason,
  };

  const answer = (role: "approve" | "decline", more: MenuItem[]) => {
    const [main] = withRole(role);
    if (!main && !more.length) return null;
    const primary = role === "approve";
    // The key for Approve does not submit a form. It only leads to it.
    const hasKey = keyed && main && !(primary && card.fields.length);
    return (
      <div class="request-answer">
        <div class="split">
          {main && (
            <Button primary={primary} onClick={main.run}>
              {main.label}
            </Button>
          )}
          {more.length > 0 && (
            <Menu
              label={primary ? "More ways to allow" : "More ways to refuse"}
              class={`split-arrow${primary ? " primary" : ""}`}
              align="start"
              groups={[more]}
            >
              {!main && "Allow"}
              <Icon name="chevron-down" />
            </Menu>
          )}
        </div>
        {hasKey && <kbd title={`The keys for ${main.label}`}>{answerKey(role)}</kbd>}
      </div>
    );
  };

  return (
    <div class="request-answers">
      {answer("approve", withRole("grant"))}
      {answer("decline", [...(reason ? [reason] : []), ...withRole("refuse")])}
    </div>
  );
}
