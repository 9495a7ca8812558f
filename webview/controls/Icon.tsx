import type { ButtonHTMLAttributes } from "preact";

export function Icon({ name, label, spin }: { name: string; label?: string; spin?: boolean }) {
  return (
    <span
      class={`codicon codicon-${name}${spin ? " spin" : ""}`}
      role={label ? "img" : undefined}
      aria-label={label}
      title={label}
      aria-hidden={!label}
    />
  );
}

export const Spinner = ({ label }: { label?: string }) => <Icon name="loading" label={label} spin />;

interface IconButtonProps extends Pick<
  ButtonHTMLAttributes,
  "onClick" | "onMouseLeave" | "onBlur" | "disabled" | "aria-pressed" | "aria-expanded"
> {
  icon: string;
  label: string;
  hint?: string;
  /** Shows a dot. */
  marked?: boolean;
  /** Each click of a double click counts, as for stepping through matches. */
  repeatable?: boolean;
}

export function IconButton({ icon, label, hint, marked, repeatable, ...props }: IconButtonProps) {
  return (
    <button
      class={`icon-button${marked ? " marked" : ""}`}
      aria-label={label}
      title={hint ?? label}
      data-repeatable={repeatable}
      {...props}
    >
      <Icon name={icon} />
    </button>
  );
}
