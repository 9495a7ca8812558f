import { type Access, accessOption } from "../../src/messages/access";
import { Icon } from "../controls/Icon";
import { Menu } from "../controls/Menu";
import { act } from "../host";
import { view } from "../state";

const icons: Record<Access, string> = {
  auto: "shield",
  ask: "lock",
  workspace: "root-folder",
  full: "warning",
};

export function AccessPicker() {
  const { access = "auto", permissions } = view.options.value;
  const current = accessOption({ access, permissions });
  const offered = view.accesses.value;
  const allowed = offered.find(({ id }) => id === current.id);
  const full = view.fullAccess.value;
  const icon = full ? icons.full : permissions ? "key" : icons[access];
  const remark = !allowed ? "not allowed" : full && access !== "full" ? "full access" : undefined;
  const items = (allowed ? offered : [current, ...offered]).map((option) => ({
    label: option.label,
    note: option.id === current.id ? remark : undefined,
    detail: option.detail,
    selected: option.id === current.id,
    enabled: option !== current,
    grants: option.access === "full",
    run: () => act("setOptions", { access: option.access, permissions: option.permissions }),
  }));
  return (
    <Menu
      label="Access"
      value={remark ? `${current.label} (${remark})` : current.label}
      hint={(allowed ?? current).detail}
      class="pill picker access"
      side="above"
      align="start"
      headings={["What Codex may do"]}
      groups={[items]}
    >
      <Icon name={allowed ? icon : "circle-slash"} />
      <span class="clip">
        {current.id !== "full" && <span class="noun">Access: </span>}
        {current.label}
      </span>
      <Icon name="chevron-down" />
    </Menu>
  );
}
