import { unlessAborted } from "../../base/abort";
import type { ThreadContext } from "../../context";
import type { Content, ContextReader } from "../loading/contextReader";
import type { ThreadServices } from "../services";
import type { ThreadSettings } from "../settings";

interface Needs extends Pick<ThreadServices, "editor"> {
  settings: Pick<ThreadSettings, "folders">;
  context: Pick<ThreadContext, "act">;
  contextReader: Pick<ContextReader, "linkQuestions">;
}

/**
 * Asks what is still open before a user's message is prepared, and stores the answers for the preparation to go by.
 * Unanswered, files stay unsaved and a link that leaves the workspace stays unread.
 */
export class Questions {
  constructor(private readonly needs: Needs) {}

  async aboutSaving(signal: AbortSignal): Promise<void> {
    const { editor, settings } = this.needs;
    await unlessAborted(signal, () => editor.dialogs.askAboutSaving(settings.folders));
  }

  async aboutLinks(content: Content, signal: AbortSignal): Promise<void> {
    const { editor, context, contextReader } = this.needs;
    for (const question of await unlessAborted(signal, () => contextReader.linkQuestions(content))) {
      const allowed = await unlessAborted(signal, () => editor.dialogs.allowLink(question));
      if (allowed !== undefined) await context.act(question.id, allowed ? "allow" : "deny");
    }
  }
}
