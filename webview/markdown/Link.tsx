import type { ComponentChildren } from "preact";
import { parseLink } from "../../src/messages/links";
import { onKeys } from "../controls/keys";
import { act } from "../host";

/** A link without an `href` attribute, so that only the host opens it, and not the browser or VS Code. */
export function Link({ href, children }: { href: string; children: ComponentChildren }) {
  if (!parseLink(href)) return <>{children}</>;
  const open = () => act("openLink", { href });
  return (
    <span
      class="link"
      role="link"
      tabIndex={0}
      title={href}
      onClick={open}
      onKeyDown={onKeys({ Enter: open })}
    >
      {children}
    </span>
  );
}

/** Matches a URL without the punctuation that may follow it in a sentence. */
const WEB_ADDRESS = /(https:\/\/[^\s<>"()]*[\w/])/;

/** Plain text, in which web addresses can be followed. */
export function WithLinks({ text }: { text: string }) {
  const parts = text.split(WEB_ADDRESS);
  return <>{parts.map((part, index) => (index % 2 ? <Link href={part}>{part}</Link> : part))}</>;
}
