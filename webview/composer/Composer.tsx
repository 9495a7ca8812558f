import { useLayoutEffect, useState } from "preact/hooks";
import { Chips } from "../controls/Chips";
import { modifier, onKeys } from "../controls/keys";
import { useFocusFor } from "../controls/useFocusFor";
import { act, run } from "../host";
import { Commit } from "../review/Commit";
import { ReviewList } from "../review/ReviewList";
import { show, view } from "../state";
import { isReviewInFolder } from "../worktree/latestTransfer";
import { composerInput as input, draft, setDraft, submit } from "./draft";
import { Modes } from "./Modes";
import { dropName, slashAfterNames } from "./names";
import { Shelf } from "./Shelf";
import { canStop, Toolbar } from "./Toolbar";
import { onDrop, onPaste } from "./transfers";
import { UnknownCommand } from "./UnknownCommand";
import { UpgradeNotice } from "./UpgradeNotice";
import { useRecall } from "./useRecall";
import { useSuggestions } from "./useSuggestions";
import { WorktreeOffer } from "./WorktreeOffer";

function placeholder(running: boolean): string {
  if (!running) return "Message Codex: @\u00a0files, $\u00a0skills, /\u00a0commands";
  return view.followUp.value === "steer"
    ? `Enter steers this turn, ${modifier}+Enter queues`
    : `Enter queues, ${modifier}+Enter steers this turn`;
}

function Input({ running }: { running: boolean }) {
  const [caret, setCaret] = useState(0);
  const recall = useRecall();
  const suggestions = useSuggestions(caret, (to) => {
    setCaret(to);
    if (!input.current) return;
    // Update the element now, since the next key may come before the next render.
    input.current.value = draft.value;
    input.current.setSelectionRange(to, to);
    input.current.focus();
  });

  useFocusFor("composer", () => input.current);
  useLayoutEffect(() => {
    const focusInput = () => {
      if (document.activeElement === document.body && getSelection()?.type !== "Range") {
        input.current?.focus();
      }
    };
    window.addEventListener("focus", focusInput);
    return () => window.removeEventListener("focus", focusInput);
  }, []);

  const keys = onKeys({
    Enter: ({ shiftKey, altKey, ctrlKey, metaKey }) => {
      if (shiftKey || altKey) return false;
      return submit((view.followUp.value === "steer") !== (ctrlKey || metaKey));
    },
    Escape: () => (view.side.value ? act("side", { action: "close" }) : canStop.value && run("stop")),
    ArrowUp: ({ target }) => recall.earlier(target as HTMLTextAreaElement),
    ArrowDown: ({ target }) => recall.later(target as HTMLTextAreaElement),
    ...suggestions?.keys,
  });
  const trackCaret = () => setCaret(input.current?.selectionStart ?? 0);

  return (
    <>
      {suggestions?.list}
      <textarea
        ref={input}
        rows={2}
        aria-label="Message Codex"
        aria-autocomplete="list"
        {...suggestions?.aria}
        placeholder={placeholder(running)}
        value={draft.value}
        onInput={({ currentTarget }) => {
          if (slashAfterNames(currentTarget.value)) currentTarget.value = "/";
          setDraft(currentTarget.value);
          trackCaret();
        }}
        onKeyDown={keys}
        onKeyUp={trackCaret}
        onClick={trackCaret}
        onPaste={onPaste}
      />
    </>
  );
}

export function Composer() {
  const running = view.turn.value !== null;
  const [key, review, commit] = [view.key.value, view.review.value, view.commit.value];
  const editorChip = view.editorChip.value;
  const [dragOver, setDragOver] = useState(false);
  return (
    <>
      <Shelf />
      {commit ? (
        <Commit key={key} commit={commit} />
      ) : (
        review && !isReviewInFolder.value && <ReviewList key={key} list={review} />
      )}
      <UnknownCommand />
      <UpgradeNotice />
      <WorktreeOffer />
      <div
        class={`composer${view.fullAccess.value ? " full-access" : ""}`}
        data-drop-target={dragOver || undefined}
        onDragOver={(event) => {
          event.preventDefault();
          setDragOver(true);
        }}
        onDragLeave={() => setDragOver(false)}
        onDrop={(event) => {
          setDragOver(false);
          onDrop(event);
        }}
      >
        <Modes />
        <Chips
          chips={editorChip ? [...view.attachments.value, editorChip] : view.attachments.value}
          onRemove={({ id, kind, label }) => {
            act(kind === "editor" ? "removeEditorChip" : "detach", { id });
            dropName(label);
            show("composer");
          }}
        />
        <Input running={running} />
        {/* The key closes a menu that was opened for another thread. */}
        <Toolbar key={key} running={running} />
      </div>
    </>
  );
}
