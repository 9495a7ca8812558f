import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Attachment, Thread } from "../../threads";
import type { Target, ThreadCommands } from "../chat/feature";
import { placeFor } from "../chat/places";
import type { Place, Sessions } from "../shared/sessions";
import { excerpt, selectionExcerpt } from "./attachments";
import { Faults, faultsAtCursor } from "./fixes";

const LINES_AROUND_FAULT = 10;

/** An attachment is undefined if the user would rather not send it, and nothing is sent then. */
type Attach = (thread: Thread) => Promise<(Omit<Attachment, "id"> | undefined)[]>;

async function ask({ chat }: Target, place: Place, text: string, attach: Attach): Promise<void> {
  await place.session.threads.use(place.key, async (thread) => {
    const attached = await attach(thread);
    if (!attached.every((each) => each !== undefined)) return;
    await chat.open(place);
    await chat.revealLatest();
    thread.submit({
      text,
      attachments: attached.map((each) => ({ ...each, id: randomUUID() })),
      origin: "user",
    });
  });
}

/** The commands that send a question about the code in the editor. */
export function askCommands(sessions: Pick<Sessions, "holding">) {
  return {
    explain(target) {
      const place = placeFor(sessions, target, vscode.window.activeTextEditor?.document.uri);
      return ask(target, place, "Explain this code.", async (thread) => [await selectionExcerpt(thread)]);
    },
    fix(target, argument) {
      const faults = argument instanceof Faults ? argument : faultsAtCursor();
      const first = faults?.diagnostics[0];
      if (!faults || !first) throw new Error("There is no error or warning at the cursor.");
      const { document, diagnostics } = faults;
      const { start, end } = first.range;
      const around = new vscode.Range(
        Math.max(0, start.line - LINES_AROUND_FAULT),
        0,
        end.line + LINES_AROUND_FAULT + 1,
        0,
      );
      const text = diagnostics
        .map(({ range, message }) => `Line ${range.start.line + 1}: ${message}`)
        .join("\n");
      return ask(target, placeFor(sessions, target, document.uri), "Fix this problem.", async (thread) => [
        await excerpt(thread, document, document.validateRange(around)),
        { kind: "problems", label: first.message.split("\n")[0]?.slice(0, 80) ?? "", text },
      ]);
    },
  } satisfies ThreadCommands;
}
