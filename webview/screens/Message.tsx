import type { ComponentChildren } from "preact";
import { Icon } from "../controls/Icon";

export function Message(props: { icon: string; title: string; children?: ComponentChildren }) {
  return (
    <section class="message">
      <Icon name={props.icon} spin={props.icon === "loading"} />
      <h2>{props.title}</h2>
      {props.children}
    </section>
  );
}
