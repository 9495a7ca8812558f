import { Banner, type BannerProps } from "../controls/Banner";
import { show } from "../state";
import { doubt, draft, setDraft, submit } from "./draft";

/** Asks about a message that looks like a mistyped command, before it costs a turn. */
export function UnknownCommand() {
  const asked = doubt.value;
  if (!asked) return null;
  const { name, closest, steer } = asked;
  const send = (text: string) => () => {
    setDraft(text);
    void submit(steer, true);
    show("composer");
  };
  const actions: BannerProps["actions"] = [["Send as a Message", send(draft.peek())]];
  if (closest) actions.unshift([`Run /${closest}`, send(draft.peek().replace(name, closest))]);
  return (
    <div role="alert">
      <Banner
        tone="warning"
        title={`/${name} is not a command`}
        actions={actions}
        onDismiss={() => (doubt.value = undefined)}
      />
    </div>
  );
}
