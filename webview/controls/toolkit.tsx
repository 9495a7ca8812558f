import {
  type Checkbox as CheckboxElement,
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
} from "@vscode/webview-ui-toolkit";
import { type ComponentChildren, h, type VNode } from "preact";

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox());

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
