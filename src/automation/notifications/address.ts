/** The URL parser has already turned every other way to write these into one of them. */
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Throws, with the next step, for an address that we would not post to. No error repeats it, since it is a secret. */
export function readAddress(text: string): URL {
  const typed = text.trim();
  if (!/^https?:\/\/\S+$/i.test(typed) || !URL.canParse(typed)) {
    throw new Error("Paste the webhook's whole address, such as https://ntfy.sh/your-topic.");
  }
  const url = new URL(typed);
  if (url.protocol === "https:" || LOOPBACK.test(url.hostname)) return url;
  throw new Error(
    "Use an https address. Plain http works only for this machine, as in http://127.0.0.1:8080.",
  );
}
