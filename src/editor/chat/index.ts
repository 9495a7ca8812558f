import type { Chats } from "./chats";
import { composerActions } from "./composerActions";
import type { Documents } from "./documents";
import type { Feature } from "./feature";
import { transcriptActions } from "./transcriptActions";

/** Writing in the composer, and reading the transcript. */
export function chatFeature({ chats, documents }: { chats: Chats; documents: Documents }) {
  return {
    actions: { ...composerActions, ...transcriptActions(documents, chats) },
    globalCommands: {
      openChat: () => chats.sideBar.reveal(),
      findInThread: () => chats.current.reveal("find"),
    },
    subscriptions: [documents],
  } satisfies Feature;
}
