import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

export function Note({ icon, children }: { icon: string; children: ComponentChildren }) {
  return (
    <div class="note">
      <Icon name={icon} />
      <span>{children}</span>
    </div>
  );
}
