/** All that is ever posted. */
export interface Notice {
  title: string;
  /** A few words of ours, such as "Codex has finished". */
  state: string;
}

const MAX_TITLE_CHARS = 100;
const DISCORD_PATH = /^\/api\/(?:v\d+\/)?webhooks\/[^/]+\/[^/]+\/?$/;
const TOPIC_PATH = /^\/[^/]*\/?$/;
/** Discord's flag for a message without previews of links. */
const SUPPRESS_EMBEDS = 4;

/** One short line. An invisible space breaks whatever a chat would turn into a ping or a link by itself. */
function plain(title: string): string {
  const letters = Array.from(
    title
      .toWellFormed()
      .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
      .trim(),
  );
  const line = letters.slice(0, MAX_TITLE_CHARS).join("") + (letters.length > MAX_TITLE_CHARS ? "…" : "");
  return line.replace(/@|:(?=\/\/)|\.(?=\p{L})|\](?=\()/gu, "$&\u200b");
}

const forSlack = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const forDiscord = (text: string) => text.replace(/[\\*_~`|<>[\]]/g, "\\$&");
const json = (body: object) => ({ type: "application/json", body: JSON.stringify(body) });

/** The services take different bodies. Their paths tell them apart, also on a server of one's own. */
export function bodyFor({ pathname }: URL, { title, state }: Notice): { type: string; body: string } {
  const text = `${state}: ${plain(title)}`;
  // ntfy shows the body as it is.
  if (TOPIC_PATH.test(pathname)) return { type: "text/plain; charset=utf-8", body: text };
  if (DISCORD_PATH.test(pathname)) {
    return json({ content: forDiscord(text), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS });
  }
  return json({ text: forSlack(text), mrkdwn: false });
}
