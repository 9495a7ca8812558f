import {
  type Checkbox as CheckboxElement,
  type Dropdown as DropdownElement,
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
} from "@vscode/webview-ui-toolkit";
import { type ComponentChildren, h, type VNode } from "preact";

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox(), vsCodeDropdown(), vsCodeOption());

const element = (name: string, props: Record<string, unknown>, children?: ComponentChildren): VNode =>
  h(`vscode-${name}`, props, children);

interface ButtonProps {
  primary?: boolean;
  title?: string;
  onClick: () => void;
  children: ComponentChildren;
}

export function Button({ primary, title, onClick, children }: ButtonProps) {
  return element(
    "button",
    { title, onclick: () => onClick(), appearance: primary ? "primary" : "secondary" },
    children,
  );
}

export function Checkbox(props: { label: string; checked: boolean; onChange: (checked: boolean) => void }) {
  const onchange = ({ target }: { target: CheckboxElement }) => {
    if (target.checked !== props.checked) props.onChange(target.checked);
  };
  return element("checkbox", { checked: props.checked, onchange }, props.label);
}

interface DropdownProps<Value extends string> {
  label: string;
  value: Value;
  options: { value: Value; label: string; detail?: string }[];
  class?: string;
  onChange: (value: Value) => void;
}

export function Dropdown<Value extends string>({ label, value, options, ...props }: DropdownProps<Value>) {
  const onchange = ({ target }: { target: DropdownElement }) => {
    const chosen = target.value as Value;
    // The host may refuse the change, so show the old value until it answers.
    target.value = value;
    if (chosen !== value) props.onChange(chosen);
  };
  return element(
    "dropdown",
    {
      // The element loses its selection, or keeps an old label, when its options change under it.
      key: JSON.stringify(options),
      "aria-label": label,
      title: label,
      class: props.class,
      positionAttribute: "above",
      value,
      onchange,
    },
    options.map((option) =>
      element(
        "option",
        { value: option.value, title: option.detail, defaultSelected: option.value === value },
        option.label,
      ),
    ),
  );
}
