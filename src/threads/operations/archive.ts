import { errorMessage } from "../../base/errors";
import type { Identity } from "../identity";
import { ARCHIVED, isRefusal, isUnknownThread } from "../loading/errors";
import type { Loader } from "../loading/loader";
import type { Lock, Placement, ThreadServices } from "../services";
import type { Timeline } from "../transcript/timeline";
import type { Background } from "../turns/background";
import type { AutoTitle } from "./autoTitle";

interface Needs extends Pick<ThreadServices, "server"> {
  placement: Pick<Placement, "setArchived">;
  identity: Identity;
  loader: Loader;
  timeline: Pick<Timeline, "renamed">;
  background: Pick<Background, "requireIdle">;
  autoTitle: Pick<AutoTitle, "cancel">;
  lock: Lock;
}

/** Changes how Codex files a thread: its name, and whether it is archived or deleted. */
export class Archive {
  constructor(private readonly needs: Needs) {}

  async rename(name: string): Promise<void> {
    await this.needs.autoTitle.cancel();
    const { connection, threadId } = await this.stored();
    await connection.request("thread/name/set", { threadId, name });
    this.needs.timeline.renamed(name);
  }

  async archive(): Promise<void> {
    const { background, loader, lock } = this.needs;
    const { connection, threadId } = await this.stored();
    await background.requireIdle();
    await lock(async () => {
      await connection.request("thread/archive", { threadId });
      loader.forget();
      loader.markUnavailable(ARCHIVED);
    });
    await this.needs.placement.setArchived(true);
  }

  async restore(): Promise<void> {
    const { connection, threadId } = await this.stored();
    // Another client may have restored it already.
    await connection.request("thread/unarchive", { threadId }).catch((error: unknown) => {
      if (!isRefusal(error, /no archived rollout/)) throw error;
    });
    await this.needs.placement.setArchived(false);
  }

  async delete(): Promise<void> {
    if (!this.needs.identity.started) return;
    const { connection, threadId } = await this.stored();
    await connection.request("thread/delete", { threadId }).catch((error: unknown) => {
      if (errorMessage(error).includes("forked history")) {
        throw new Error(
          "A fork of this thread builds on its messages. Delete the fork first, or archive this thread.",
        );
      }
      if (!isUnknownThread(error)) throw error;
    });
    this.needs.loader.forget();
  }

  private async stored() {
    const threadId = this.needs.identity.requireStarted();
    return { threadId, connection: (await this.needs.server.connect()).connection };
  }
}
