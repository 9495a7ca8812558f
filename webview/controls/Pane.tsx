import type { ComponentChildren } from "preact";
import { show } from "../state";
import { IconButton } from "./Icon";
import { onKeys } from "./keys";

const back = () => show("composer");

/** A page that covers the chat. */
export function Pane(props: { title: string; actions?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="pane" aria-label={props.title} onKeyDown={onKeys({ Escape: back })}>
      <header class="header">
        <IconButton icon="arrow-left" label="Back to the chat" onClick={back} />
        <h1>{props.title}</h1>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}
