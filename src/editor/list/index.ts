import * as z from "zod";
import { transferKey } from "../../checkout/worktree";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import { CLICK, isSecondClick, unlessUnderWay } from "../shared/doubleClicks";
import type { Place, Sessions } from "../shared/sessions";
import { registerCounts } from "./counts";
import { Line } from "./items";
import { ThreadTree } from "./tree";

interface Needs {
  sessions: Sessions;
  chats: Chats;
  /** Runs another feature's command on a thread that no chat need be showing. */
  runOn: (place: Place, command: string) => Promise<void>;
}

const clicked = z.object({ folder: z.string(), key: z.string() });
const clickedSchedule = z.object({ folder: z.string(), id: z.string() });

/** An Apply has taken the marks of the thread's worktree into the folder, and the worktree has no newer ones. */
function isReviewInFolder({ session, key }: Place): boolean {
  const worktree = session.worktrees.of(key);
  const hasMarks = (of: string) =>
    session.checkout.changes.marks.files.some(({ threads }) => threads.includes(of));
  return !!worktree && hasMarks(transferKey(worktree.name)) && !hasMarks(key);
}

/** The Threads view. Its commands have ids of their own, since the palette's are enabled by the chat's thread. */
export function listFeature({ sessions, chats, runOn }: Needs) {
  const tree = new ThreadTree(sessions, chats);
  // Rows move as their threads stop or go, so the second click of a double click would meet another one.
  const onLine = (act: (place: Place, line: Line) => unknown) => (line: unknown) =>
    line instanceof Line && line.place && !isSecondClick(CLICK) && act(line.place, line);
  const forward = (command: string) => onLine((place) => runOn(place, command));

  return {
    actions: {
      worktreeOffer({ session, key, thread }, { accept }) {
        const offers = session.worktreeOffers;
        if (!accept) return offers.decline(thread);
        const move = () => runOn({ session, key }, "moveToWorktree");
        return unlessUnderWay(thread, "offer", () => offers.accept(thread, move));
      },
    },
    globalCommands: {
      async "list.open"(argument) {
        const { folder, key = "" } = clicked.safeParse(argument).data ?? {};
        const session = sessions.all.find((each) => each.folder === folder);
        if (!session) return;
        await chats.goTo(
          { session, key },
          session.threads.activity[key] === "waiting" ? "request" : "composer",
        );
      },
      async "list.showSchedule"(argument) {
        const { folder, id = "" } = clickedSchedule.safeParse(argument).data ?? {};
        const session = sessions.all.find((each) => each.folder === folder);
        if (session) await tree.showSchedule(session, id);
      },
      "list.stop": onLine(({ session, key }, { commandId }) =>
        session.threads.use(key, (thread) =>
          commandId ? thread.stopBackground([commandId]) : thread.stop(),
        ),
      ),
      "list.review": onLine(async (place) => {
        await chats.goTo(place, "composer");
        await runOn(place, isReviewInFolder(place) ? "reviewApplied" : "reviewChanges");
      }),
      "list.apply": forward("applyWorktree"),
      "list.openInTab": forward("openInTab"),
      "list.rename": forward("renameThread"),
      "list.archive": forward("archiveThread"),
      "list.delete": forward("deleteThread"),
    },
    subscriptions: [tree, registerCounts()],
  } satisfies Feature;
}
