import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { errorCode } from "../../base/errors";
import type { History } from "../history/history";

const PREFIX = "codex-threads-";

/**
 * Lets other windows tell that this one is alive. Its id is the address of a local socket, which the system closes
 * when the window dies. A process id would not do, since after a restart another program may have it.
 */
export class Presence {
  readonly id = path.join(
    process.platform === "win32" ? "\\\\.\\pipe" : tmpdir(),
    PREFIX + randomBytes(8).toString("hex"),
  );
  private server: Server | undefined;
  private listening: Promise<unknown> | undefined;

  /** Call it before the log names this window. Never rejects. */
  async announce(): Promise<void> {
    this.server ??= createServer((socket) => socket.destroy())
      .unref()
      .listen({ path: this.id });
    await (this.listening ??= once(this.server, "listening").catch(() => undefined));
  }

  /** Whether a turn runs in another window, or an undo. */
  async isBusyElsewhere({ windows, intents }: History): Promise<boolean> {
    const busy = [...windows.values()].filter((each) => each.busy).map(({ id }) => id);
    for (const id of [...busy, ...[...intents.values()].map(({ window }) => window)]) {
      if (id !== this.id && (await isAlive(id))) return true;
    }
    return false;
  }

  dispose(): void {
    this.server?.close();
  }
}

export async function isAlive(windowId: string): Promise<boolean> {
  if (!path.basename(windowId).startsWith(PREFIX)) return false;
  const socket = connect({ path: windowId });
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    // A killed window leaves its socket's file behind.
    if (errorCode(error) === "ECONNREFUSED") await rm(windowId, { force: true }).catch(() => undefined);
    return false;
  } finally {
    socket.destroy();
  }
}
