import * as vscode from "vscode";
import { unlessDiskFull } from "../../base/diskFull";
import type { Chats } from "../chat/chats";
import type { Actions, GlobalCommands } from "../chat/feature";
import { planIn } from "../chat/places";
import { isSecondClick, unlessUnderWay } from "../shared/doubleClicks";
import { unsavedDocuments } from "../shared/paths";
import type { Place, Sessions } from "../shared/sessions";

/** Resolves with the thread that has got the plan, or with nothing if an earlier click is still at it. */
async function implement({ session, key }: Place, id: string, fresh: boolean): Promise<Place | undefined> {
  let place: Place | undefined;
  await session.threads.use(key, (thread) =>
    unlessUnderWay(thread, "plan", async () => {
      // Whatever can fail comes before the comments are taken out of the composer.
      await thread.plans.text(id);
      await unsavedDocuments().get(thread.plans.fileOf(id))?.save();
      const to = fresh ? await thread.sibling() : key;
      await session.threads.use(to, async (implementer) => {
        if (!fresh) await unlessDiskFull(implementer.setOptions({ plan: false }));
        implementer.submit(await thread.plans.request(id, fresh ? "elsewhere" : "here"));
        await implementer.queue.settled();
      });
      place = { session, key: to };
    }),
  );
  return place;
}

export const planAction: Actions["plan"] = async (target, { id, action }) => {
  const { plans } = target.thread;
  if (action === "copy") await vscode.env.clipboard.writeText(await plans.text(id));
  else if (action === "open") {
    await vscode.window.showTextDocument(vscode.Uri.file(await plans.document(id)), { preview: false });
  } else {
    const place = await implement(target, id, action === "implementFresh");
    if (place) await target.chat.open(place);
  }
};

/** For the title bar of a plan's document. */
export function planCommands(sessions: Sessions, chats: Chats) {
  const fromDocument = (fresh: boolean) => async (argument: unknown) => {
    if (isSecondClick(argument)) return;
    const uri = argument instanceof vscode.Uri ? argument : vscode.window.activeTextEditor?.document.uri;
    const plan = uri && planIn(sessions, uri);
    if (!plan) {
      throw new Error(
        "This is not the plan of a thread in this window. Open a plan from its card in the chat.",
      );
    }
    const place = await implement(plan, plan.id, fresh);
    if (place) await chats.goTo(place, "composer");
  };
  return {
    implementPlan: fromDocument(false),
    implementPlanFresh: fromDocument(true),
  } satisfies GlobalCommands;
}
