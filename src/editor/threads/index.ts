import type * as vscode from "vscode";
import * as z from "zod";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import { isSecondClick, unlessUnderWay } from "../shared/doubleClicks";
import type { Sessions } from "../shared/sessions";
import { Attention, mostUrgent } from "./attention";
import { chooseOptions, pickAccess, pickModel } from "./options";
import { planAction, planCommands } from "./plans";
import { threadCommands } from "./threadCommands";
import { turnCommands } from "./turnCommands";

/** What the link in a notice gives its command. */
const named = z.object({ key: z.string() });

interface Needs {
  sessions: Sessions;
  chats: Chats;
  globalState: vscode.Memento;
}

/** Starting, finding and managing threads, choosing their options, and being called back to them. */
export function threadsFeature({ sessions, chats, globalState }: Needs) {
  return {
    actions: {
      setOptions: ({ thread }, options) => chooseOptions(thread, options, globalState),
      stopCommand: ({ thread }, { id }) => thread.stopBackground([id]),
      fork: ({ chat, session, thread }, { turnId }) =>
        unlessUnderWay(thread, "fork", async () => chat.open({ session, key: await thread.fork(turnId) })),
      plan: planAction,
      history: ({ session }, query) => session.history.page(query),
      recentThreads: ({ session, key }) => session.history.recent(key),
      openThread: async (target) => {
        await target.chat.open(target);
        await target.chat.reveal();
      },
    },
    threadCommands: {
      ...threadCommands(sessions, chats),
      ...turnCommands,
      pickModel,
      pickAccess: (target) => pickAccess(target, globalState),
    },
    globalCommands: {
      ...planCommands(sessions, chats),
      showHistory: () => chats.current.reveal("history"),
      async showWaitingThread(from) {
        if (isSecondClick(from)) return;
        const urgent = mostUrgent(sessions);
        const key = named.safeParse(from).data?.key;
        const place = urgent?.places.find((each) => each.key === key) ?? urgent?.places[0];
        if (place) await chats.goTo(place, urgent?.activity === "waiting" ? "request" : "composer");
      },
    },
    subscriptions: [new Attention(sessions, chats)],
  } satisfies Feature;
}
