import type { ComponentChildren } from "preact";
import { Icon, IconButton } from "./Icon";
import { Button } from "./toolkit";

export interface BannerProps {
  tone: "info" | "warning" | "error";
  title?: string;
  /** The first action is shown as the primary button. */
  actions?: [label: string, run: () => void][];
  onDismiss?: () => void;
  children?: ComponentChildren;
}

export function Banner({ tone, title, actions = [], onDismiss, children }: BannerProps) {
  return (
    <div class={`banner ${tone}`}>
      <Icon name={tone} />
      <div class="banner-body">
        {title && <strong>{title}</strong>}
        {children}
        {actions.length > 0 && (
          <div class="buttons">
            {actions.map(([label, onClick], index) => (
              <Button primary={index === 0} onClick={onClick}>
                {label}
              </Button>
            ))}
          </div>
        )}
      </div>
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}
