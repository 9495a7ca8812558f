import { UnfitAnswer } from "../../threads";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { answerCard, answerOnScreen } from "./answering";
import { Proposals } from "./proposals";

/** Answering Codex's requests: on their cards, from the palette, and at the lines that a patch would change. */
export function approvalsFeature({ sessions, chats }: { sessions: Sessions; chats: Chats }) {
  const proposals = new Proposals(sessions, chats);
  const screen = { sessions, chats, proposals };
  return {
    actions: {
      setTyped: ({ thread }, { id, text }) => thread.setTypedAnswer(id, text),
      answer: ({ thread }, { id, answer }) =>
        answerCard(thread, id, answer).then(
          () => ({}),
          (error: unknown) => {
            if (error instanceof UnfitAnswer) return error.problems;
            throw error;
          },
        ),
      openProposal: (_, { id, path }) => proposals.open(id, path),
    },
    globalCommands: {
      approve: (from) => answerOnScreen(screen, "approve", from),
      decline: (from) => answerOnScreen(screen, "decline", from),
      declineWithReason: (from) => answerOnScreen(screen, "declineWithReason", from),
      showProposal: (from) => proposals.openFrom(from),
      nextProposedFile: () => proposals.openNext(),
    },
    subscriptions: [proposals],
  } satisfies Feature;
}
