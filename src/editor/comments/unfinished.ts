import * as vscode from "vscode";
import * as z from "zod";
import { firstFormat, type Store } from "../../base/store";
import { Updates } from "../../base/updates";
import type { Session } from "../../session/session";
import { currentPlace } from "../chat/chat";
import type { Sessions } from "../shared/sessions";

/** The text of each open box for a new comment, by the name that VS Code gives it. */
const format = firstFormat(z.object({ boxes: z.record(z.string(), z.string()).default({}) }));

/** VS Code forgets a comment that is half typed when the window closes. It comes back as text in the composer. */
export class UnfinishedComments implements vscode.Disposable {
  private readonly boxes = new Map<string, string>();
  private readonly document;
  private readonly subscription: vscode.Disposable;
  private readonly saves = new Updates(async () => {
    await this.document?.update(() => ({ boxes: Object.fromEntries(this.boxes) })).catch(() => undefined);
  });
  private restoring: Promise<void> | undefined;

  constructor(store: Store | undefined, sessions: Pick<Sessions, "whileOpen">, controllerId: string) {
    this.document = store?.document("comments", format);
    this.subscription = vscode.workspace.onDidChangeTextDocument(({ document }) => {
      const { scheme, authority, path } = document.uri;
      if (scheme !== "comment" || authority.toLowerCase() !== controllerId.toLowerCase()) return;
      // The part before the `?` is new each time that the box is shown.
      this.boxes.set(path.slice(path.indexOf("?") + 1), document.getText());
      this.saves.request();
    });
    sessions.whileOpen((session) => {
      session.tasks.add((this.restoring ??= this.restore(session)));
      return vscode.Disposable.from();
    });
  }

  /** The box with this text has been submitted or cancelled. */
  finished(text: string): void {
    for (const [name, typed] of this.boxes) if (typed === text) this.boxes.delete(name);
    this.saves.request();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async restore(session: Session): Promise<void> {
    const texts = Object.values((await this.document?.read())?.boxes ?? {}).filter((text) => text.trim());
    if (texts.length === 0) return;
    await session.threads.use(currentPlace(session).key, async ({ draft }) => {
      draft.restore(texts.join("\n\n"), []);
      await draft.flush();
      if (!draft.unstored) this.saves.request();
    });
  }
}
