import { notifications } from "../protocol/notifications";
import { isSupported, tooOld, versionIn } from "./codex/version";
import type { Connection } from "./connection";
import type { Link } from "./types";

/** These are large or frequent, so Codex is asked not to send them unless `notifications` lists them. */
export const heavyNotifications = [
  "app/list/updated",
  "item/fileChange/outputDelta",
  "item/fileChange/patchUpdated",
  "item/mcpToolCall/progress",
  "item/reasoning/textDelta",
  "rawResponse/completed",
  "rawResponseItem/completed",
  "turn/diff/updated",
];

export async function handshake(
  connection: Connection,
  clientVersion: string,
  attached: boolean,
): Promise<Link> {
  const { userAgent, codexHome, platformOs } = await connection.initialize({
    clientInfo: { name: "codex_threads", title: "Codex Threads", version: clientVersion },
    capabilities: {
      experimentalApi: true,
      requestAttestation: false,
      optOutNotificationMethods: heavyNotifications.filter((method) => !(method in notifications)),
    },
  });
  const version = versionIn(userAgent);
  if (version && !isSupported(version)) throw tooOld(version, "The Codex server", "Update it, then restart.");
  return {
    connection,
    version: version ?? "unknown",
    codexHome,
    onWindows: platformOs === "windows",
    attached,
  };
}
