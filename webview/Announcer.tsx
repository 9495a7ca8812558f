import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { wordsOf } from "../src/messages/words";
import { rows, view } from "./state";

const MAX_SPOKEN_CHARS = 1000;

const lastEnd = () => rows.peek().findLast((row) => row.kind === "turn");

/** What to announce when Codex stops working. `endBefore` is the id of the last turn row before it began. */
function outcome(endBefore: string | undefined): string {
  if (view.hasLater.peek()) return "The turn has ended.";
  const end = lastEnd();
  const whyHeld = view.outbox.peek().findLast(({ problem }) => problem)?.problem;
  if (!end || end.id === endBefore) return "Nothing was sent.";
  if (end.problem) return end.problem.title;
  if (end.status === "stopped") return "Codex stopped.";
  const reply = rows.peek().findLast((row) => row.turnId === end.turnId && row.kind === "agent");
  return reply?.kind === "agent"
    ? `Codex: ${wordsOf(reply.text).slice(0, MAX_SPOKEN_CHARS)}`
    : // Codex reports a turn as completed when a hook has blocked its message.
      (whyHeld ?? "Codex finished.");
}

/** Announces each reply and request to screen readers, once. The transcript itself is not a live region. */
export function Announcer() {
  const message = useSignal({ text: "", number: 0 });
  const endBefore = useRef<string | undefined>(undefined);
  const seen = useRef({ runningIn: "none", requests: new Set<string>() });

  useSignalEffect(() => {
    const say = (text: string) => (message.value = { text, number: message.peek().number + 1 });
    const [key, running, requests] = [view.key.value, view.turn.value !== null, view.requests.value];
    const fresh = requests.filter(({ id }) => !seen.current.requests.has(id));
    if (fresh.length) say(fresh.map(({ title, command }) => [title, command].join(" ").trim()).join(" "));
    // A lost connection does not end the turn, and its banner is announced already.
    else if (!running && seen.current.runningIn === key && view.screen.peek().kind === "chat") {
      say(outcome(endBefore.current));
    }
    if (running && seen.current.runningIn !== key) endBefore.current = lastEnd()?.id;
    seen.current = { runningIn: running ? key : "none", requests: new Set(requests.map(({ id }) => id)) };
  });

  return (
    <div class="unseen" role="status">
      <span key={message.value.number}>{message.value.text}</span>
    </div>
  );
}
