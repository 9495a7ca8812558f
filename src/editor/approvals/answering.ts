import * as vscode from "vscode";
import type { Answer, RequestCard } from "../../messages/requests";
import type { Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import { returningFocus } from "../chat/focus";
import { confirm, pick } from "../shared/dialogs";
import { isSecondClick } from "../shared/doubleClicks";
import { openExternal } from "../shared/external";
import { folderName, type Sessions } from "../shared/sessions";
import { type OpenRequest, openRequests } from "./openRequests";
import type { Proposals } from "./proposals";

/** All the places in which a request can be on screen. */
interface Screen {
  sessions: Sessions;
  chats: Chats;
  proposals: Proposals;
}

export async function answerCard(thread: Thread, id: string, answer: Answer): Promise<void> {
  const card = thread.status.requests.find((each) => each.id === id);
  const first = await thread.answer(id, answer);
  if (first && card?.url && card.choices[answer.choice]?.role === "approve") await openExternal(card.url);
}

type Verdict = "approve" | "decline" | "declineWithReason";

const showsCard = (screen: Screen, { thread }: OpenRequest) =>
  screen.chats.all.some((chat) => chat.thread === thread && !chat.covered);

function requestItem(screen: Screen, request: OpenRequest) {
  const { thread, card } = request;
  const folder = screen.sessions.all.length > 1 ? folderName(request.session) : undefined;
  return {
    label: thread.status.title || "New thread",
    description: [folder, card.agent, card.title].filter(Boolean).join(" · "),
    detail: card.command ?? card.url ?? card.files.map(({ label }) => label).join(", "),
    request,
  };
}

/**
 * The request that the palette or a key is meant to answer. It is always one that is on screen. The keyboard focus
 * is not used to choose, since opening the palette moves it and pressing a key does not.
 */
async function requestMeant(screen: Screen, verdict: Verdict): Promise<OpenRequest | undefined> {
  const { chats, proposals } = screen;
  const own = ({ thread }: OpenRequest) => thread === chats.current.thread;
  const requests = openRequests(screen.sessions).sort((a, b) => Number(own(b)) - Number(own(a)));
  const readable = (request: OpenRequest) =>
    showsCard(screen, request) || proposals.showsDiff(request.card.id);
  const onScreen = requests.filter((request) => readable(request) || proposals.showsPrompt(request.card.id));
  const [first] = onScreen;
  if (!first) {
    if (requests[0]) await chats.goTo(requests[0], "request");
    return undefined;
  }
  if (onScreen.length === 1 && readable(first) && (own(first) || !chats.current.thread)) return first;
  const picked = await pick(
    onScreen.map((request) => requestItem(screen, request)),
    { title: `${verdict === "approve" ? "Approve" : "Decline"} which request?`, matchOnDetail: true },
  );
  return picked?.request;
}

/** A diff or a prompt at the lines shows one file's text, and the answer is for the whole patch. */
async function confirmPatch({ files, warnings }: RequestCard): Promise<boolean> {
  if (files.length <= 1 && !warnings.length && !files.some(({ movedTo }) => movedTo)) return true;
  const list = files.map(({ change, label, movedTo }) =>
    movedTo ? `move ${label} to ${movedTo}` : `${change} ${label}`,
  );
  return confirm("Approve the whole patch?", [...warnings, ...list].join("\n"), "Approve");
}

async function answerWith(
  screen: Screen,
  request: OpenRequest,
  verdict: Verdict,
  byCard: boolean,
): Promise<void> {
  const { thread, card } = request;
  const role = verdict === "approve" ? "approve" : "decline";
  if (role === "approve" && card.fields.length) return screen.chats.goTo(request, "request");
  if (role === "approve" && !byCard && !(await confirmPatch(card))) return;
  const reason =
    verdict === "declineWithReason"
      ? await vscode.window.showInputBox({ title: "Tell Codex why you decline" })
      : "";
  if (reason === undefined) return;
  const choice = card.choices.findIndex((each) => each.role === role);
  await answerCard(thread, card.id, { choice, values: {}, reason });
}

/** The buttons of a proposal's diff and of its prompt name their request in `from`. */
export async function answerOnScreen(screen: Screen, verdict: Verdict, from: unknown): Promise<void> {
  if (isSecondClick(from)) return;
  if (from instanceof vscode.Uri) {
    const request = openRequests(screen.sessions).find(
      ({ card }) => card.id === screen.proposals.cardIdOf(from),
    );
    if (request) await answerWith(screen, request, verdict, false);
    return;
  }
  await returningFocus(screen.chats.current, async () => {
    const request = await requestMeant(screen, verdict);
    if (request) await answerWith(screen, request, verdict, showsCard(screen, request));
  });
}
