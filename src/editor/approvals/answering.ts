import * as vscode from "vscode";
import type { Answer, RequestCard } from "../../messages/requests";
import type { Thread } from "../../threads/thread";
import type { App } from "../app";
import { returningFocus } from "../chat/focus";
import { openExternal } from "../chat/links";
import { confirm, pick } from "../shared/dialogs";
import { isSecondClick } from "../shared/doubleClicks";

export interface OpenRequest {
  thread: Thread;
  card: RequestCard;
}

export function openRequests(app: App): OpenRequest[] {
  return app.sessions.all
    .flatMap((session) => session.threads.all)
    .flatMap((thread) => thread.requests.cards.map((card) => ({ thread, card })));
}

export async function answerCard(thread: Thread, id: string, answer: Answer): Promise<void> {
  const card = thread.requests.cards.find((each) => each.id === id);
  const first = await thread.requests.answer(id, answer);
  if (first && card?.url && card.choices[answer.choice]?.role === "approve") await openExternal(card.url);
}

type Verdict = "approve" | "decline" | "declineWithReason";

const showsCard = (app: App, { thread }: OpenRequest) =>
  app.chats.all.some((chat) => chat.thread === thread && !chat.covered);

function requestItem(app: App, request: OpenRequest) {
  const { thread, card } = request;
  const folder = app.sessions.all.length > 1 ? app.sessions.nameOf(thread.session) : undefined;
  return {
    label: thread.title || "New thread",
    description: [folder, card.agent, card.title].filter(Boolean).join(" · "),
    detail: card.command ?? card.url ?? card.files.map(({ label }) => label).join(", "),
    request,
  };
}

/**
 * The request that the palette or a key means, which is never an unseen one. The focus plays no part:
 * the palette takes it and a key does not, so the two would disagree.
 */
async function requestMeant(app: App, verdict: Verdict): Promise<OpenRequest | undefined> {
  const { chats, proposals } = app;
  const own = ({ thread }: OpenRequest) => thread === chats.current.thread;
  const requests = openRequests(app).sort((a, b) => Number(own(b)) - Number(own(a)));
  const readable = (request: OpenRequest) => showsCard(app, request) || proposals.showsDiff(request.card.id);
  const onScreen = requests.filter((request) => readable(request) || proposals.showsPrompt(request.card.id));
  const [first] = onScreen;
  if (!first) {
    if (requests[0]) await chats.goTo(requests[0].thread, "request");
    return undefined;
  }
  if (onScreen.length === 1 && readable(first) && (own(first) || !chats.current.thread)) return first;
  const picked = await pick(
    onScreen.map((request) => requestItem(app, request)),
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

async function answerWith(app: App, request: OpenRequest, verdict: Verdict, byCard: boolean): Promise<void> {
  const { thread, card } = request;
  const role = verdict === "approve" ? "approve" : "decline";
  if (role === "approve" && card.fields.length) return app.chats.goTo(thread, "request");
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
export async function answerOnScreen(app: App, verdict: Verdict, from: unknown): Promise<void> {
  if (isSecondClick(from)) return;
  if (from instanceof vscode.Uri) {
    const request = openRequests(app).find(({ card }) => card.id === app.proposals.cardIdOf(from));
    if (request) await answerWith(app, request, verdict, false);
    return;
  }
  await returningFocus(app.chats.current, async () => {
    const request = await requestMeant(app, verdict);
    if (request) await answerWith(app, request, verdict, showsCard(app, request));
  });
}
