import { unescape } from "node:querystring";
import type { Clock } from "../../base/clock";
import { errorCode } from "../../base/errors";
import { bodyFor, type Notice } from "./message";

const TIME_LIMIT_SECONDS = 10;

/** `fetch` refuses an address with a login in it, which is how a protected ntfy topic is written. */
function withoutLogin(address: URL): { url: URL; headers: Record<string, string> } {
  const url = Object.assign(new URL(address), { username: "", password: "" });
  if (!address.username && !address.password) return { url, headers: {} };
  const login = Buffer.from(`${unescape(address.username)}:${unescape(address.password)}`);
  return { url, headers: { authorization: `Basic ${login.toString("base64")}` } };
}

/**
 * Posts once, and resolves with why that failed, if it did. The reason names only the host:
 * the rest of the address is a secret, and both an error's message and the server's answer may repeat it.
 */
export async function deliver(
  address: URL,
  notice: Notice,
  { clock, closing }: { clock: Clock; closing: AbortSignal },
): Promise<string | undefined> {
  const { url, headers } = withoutLogin(address);
  const { type, body } = bodyFor(url, notice);
  const late = new AbortController();
  const timer = clock.after(TIME_LIMIT_SECONDS * 1000, () => late.abort());
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { ...headers, "content-type": type },
      body,
      redirect: "manual",
      signal: AbortSignal.any([late.signal, closing]),
    });
    await response.body?.cancel().catch(() => undefined);
    if (response.ok) return undefined;
    const redirect = response.status < 400 ? ", a redirect, which is not followed" : "";
    return `${url.host} answered with status ${response.status}${redirect}.`;
  } catch (error) {
    if (closing.aborted) return `The window was closed before ${url.host} answered.`;
    if (late.signal.aborted) return `${url.host} did not answer in ${TIME_LIMIT_SECONDS} seconds.`;
    const code = error instanceof Error ? errorCode(error.cause) : undefined;
    return `${url.host} could not be reached${code ? ` (${code})` : ""}.`;
  } finally {
    timer.dispose();
  }
}
