import { computed } from "@preact/signals";
import { draft, setDraft } from "../composer/draft";
import { Icon } from "../controls/Icon";
import { show } from "../state";

const starters = [
  {
    icon: "book",
    label: "Explain this project",
    text: "Explain how this project is laid out, and where I should start reading.",
  },
  { icon: "checklist", label: "Plan a change", text: "/plan " },
  { icon: "bug", label: "Track down a bug", text: "Find the cause of this bug, and fix it: " },
  { icon: "git-compare", label: "Review changes", text: "/review " },
];

/** The composer holds something that the user wrote. */
const typed = computed(() => !!draft.value.trim() && !starters.some(({ text }) => text === draft.value));

/** Each only fills the composer, for the user to finish and send. */
export function Starters() {
  const begin = (text: string) => () => {
    if (!typed.peek()) setDraft(text);
    show("composer");
  };
  return (
    <ul class="starters" aria-label="Ways to begin">
      {starters.map(({ icon, label, text }) => (
        <li key={label}>
          <button aria-disabled={typed.value} onClick={begin(text)}>
            <Icon name={icon} />
            <span class="clip">{label}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
