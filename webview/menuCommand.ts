import type { PanelCommand } from "../src/messages/actions";
import type { MenuItem } from "./controls/Menu";
import { run } from "./host";

/** A menu's entry that runs a command. */
export const command = (label: string, id: PanelCommand, enabled = true): MenuItem => ({
  label,
  enabled,
  run: () => run(id),
});
