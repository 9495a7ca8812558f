import * as vscode from "vscode";
import type { Answer, RequestCard } from "../messages/requests";
import type { Thread } from "../threads/thread";
import type { App } from "./app";
import { confirm } from "./dialogs";
import { openExternal } from "./links";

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

/** Answers the request behind a proposal's diff or prompt, else the one that the chat shows. Never an unseen one. */
export async function answerOnScreen(
  app: App,
  answer: "approve" | "decline" | "declineWithReason",
  from: unknown,
): Promise<void> {
  const requests = openRequests(app);
  const { current } = app.chats;
  const proposed = app.proposals.cardIdOf(
    from instanceof vscode.Uri
      ? from
      : current.focused
        ? undefined
        : vscode.window.activeTextEditor?.document.uri,
  );
  const request = requests.find(({ thread, card }) =>
    proposed ? card.id === proposed : thread === current.thread,
  );
  const shown = request && (proposed ?? !current.covered);
  if (!request || !shown || (answer === "approve" && request.card.fields.length)) {
    const waiting = request ?? (proposed ? undefined : requests[0]);
    if (waiting) await app.chats.goTo(waiting.thread, "request");
    return;
  }

  const { files, warnings } = request.card;
  const more = files.length > 1 || warnings.length > 0 || files.some(({ movedTo }) => movedTo);
  // A diff or a prompt at the lines shows one file's text, and the answer is for the whole patch.
  if (proposed && answer === "approve" && more) {
    const list = files.map(({ change, label, movedTo }) =>
      movedTo ? `move ${label} to ${movedTo}` : `${change} ${label}`,
    );
    if (!(await confirm("Approve the whole patch?", [...warnings, ...list].join("\n"), "Approve"))) return;
  }

  const reason =
    answer === "declineWithReason"
      ? await vscode.window.showInputBox({ title: "Tell Codex why you decline" })
      : "";
  if (reason === undefined) return;
  const role = answer === "approve" ? "approve" : "decline";
  const choice = request.card.choices.findIndex((each) => each.role === role);
  await answerCard(request.thread, request.card.id, { choice, values: {}, reason });
}
