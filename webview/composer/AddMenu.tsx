import { Icon } from "../controls/Icon";
import { Menu } from "../controls/Menu";
import { act, run } from "../host";
import { show, view } from "../state";
import { composerInput } from "./draft";

/** Types the character that opens a list of suggestions, as a word of its own. */
function begin(trigger: string): void {
  const input = composerInput.current;
  if (!input) return;
  const at = input.selectionEnd;
  input.focus();
  input.setRangeText(/\S/.test(input.value.charAt(at - 1)) ? ` ${trigger}` : trigger, at, at, "end");
  input.dispatchEvent(new Event("input"));
}

export function AddMenu() {
  const { plan = false, profile } = view.options.value;
  const lean = profile === "lean";
  const attachments = [
    { label: "File or folder", note: "@", icon: "file", run: () => begin("@") },
    { label: "Skill", note: "$", icon: "sparkle", run: () => begin("$") },
    { label: "Image…", icon: "file-media", run: () => run("attachImage") },
  ];
  const planMode = {
    label: "Plan mode",
    note: "/plan",
    detail: "Codex explores and proposes before it changes anything",
    icon: "checklist",
    checked: plan,
    run: () => {
      act("setOptions", { plan: !plan });
      show("composer");
    },
  };
  const leanPrompt = {
    label: "Lean prompt",
    detail: "Short instructions and fewer tools, for fewer tokens. Fixed by the first message",
    icon: "fold",
    checked: lean,
    enabled: !view.started.value,
    run: () => act("setOptions", { profile: lean ? "standard" : "lean" }),
  };
  return (
    <Menu
      label="Attachments and modes"
      side="above"
      align="start"
      headings={["Attach", "Modes"]}
      groups={[attachments, lean || leanPrompt.enabled ? [planMode, leanPrompt] : [planMode]]}
    >
      <Icon name="add" />
    </Menu>
  );
}
