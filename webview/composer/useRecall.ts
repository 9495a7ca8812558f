import { useRef } from "preact/hooks";
import { ask } from "../host";
import { draft, setDraft } from "./draft";

/** Up and Down walk through earlier messages, from an empty composer and until the text is edited. */
export function useRecall() {
  const walk = useRef({ messages: [] as string[], index: -1 });
  const walking = () => draft.value === walk.current.messages[walk.current.index];
  const goTo = (index: number) => {
    walk.current.index = Math.min(index, walk.current.messages.length - 1);
    setDraft(walk.current.messages[walk.current.index] ?? "");
  };

  return {
    earlier: ({ selectionStart }: HTMLTextAreaElement): boolean => {
      if (!draft.value) {
        void ask("recall", {}).then((messages = []) => {
          walk.current.messages = messages;
          if (!draft.value) goTo(0);
        });
        return true;
      }
      if (!walking() || draft.value.slice(0, selectionStart).includes("\n")) return false;
      goTo(walk.current.index + 1);
      return true;
    },
    later: ({ selectionEnd }: HTMLTextAreaElement): boolean => {
      if (!walking() || draft.value.includes("\n", selectionEnd)) return false;
      goTo(walk.current.index - 1);
      return true;
    },
  };
}
