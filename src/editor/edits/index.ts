import * as vscode from "vscode";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import { placeIn } from "../chat/places";
import type { Sessions } from "../shared/sessions";
import { Edit } from "./edit";
import { Progress } from "./progress";
import { Instructions } from "./request";

/** With no selection it is offered only on request, or every line would have a lightbulb. */
function offerEdits(sessions: Sessions): vscode.Disposable {
  const kind = vscode.CodeActionKind.RefactorRewrite;
  const provider: vscode.CodeActionProvider = {
    provideCodeActions({ uri }, range, { triggerKind }) {
      if (!sessions.holding(uri) || (range.isEmpty && triggerKind !== vscode.CodeActionTriggerKind.Invoke)) {
        return [];
      }
      const title = "Edit with Codex…";
      return [
        Object.assign(new vscode.CodeAction(title, kind), {
          command: { title, command: "codexThreads.edit" },
        }),
      ];
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, {
    providedCodeActionKinds: [kind],
  });
}

/** Changing the code at the cursor without going to the chat. */
export function editsFeature({ sessions, chats }: { sessions: Sessions; chats: Chats }) {
  const edits: Edit[] = [];
  const progress = new Progress(edits);
  const instructions = new Instructions();
  const changed = () => progress.draw();
  sessions.whileOpen(({ checkout }) => checkout.changes.marks.onChange(changed));

  /** The one that a CodeLens names, or else the one at the cursor, or else the latest. */
  function editMeant(id: unknown, isWanted: (edit: Edit) => boolean): Edit | undefined {
    if (typeof id === "string") return edits.find((edit) => edit.id === id);
    const editor = vscode.window.activeTextEditor;
    const here =
      editor &&
      progress.in(editor.document, isWanted).findLast(({ range }) => range.intersection(editor.selection));
    return here?.edit ?? edits.findLast(isWanted);
  }

  return {
    actions: {},
    globalCommands: {
      async edit() {
        const editor = vscode.window.activeTextEditor;
        const session = editor?.document.uri.scheme === "file" && sessions.holding(editor.document.uri);
        if (!session) throw new Error("Place the cursor in a saved file of this workspace first.");
        const asked = await instructions.ask(editor, session.checkout);
        if (!asked) return;
        const { uri } = editor.document;
        const worktree = session.worktrees.holding(uri.fsPath);
        const key = worktree && placeIn(session, worktree)?.key;
        if (worktree && !key) {
          throw new Error("This worktree's thread is archived. Restore it, then try again.");
        }
        const edit = new Edit({ session, chats, uri, anchor: asked.anchor, changed, key });
        edits.push(edit);
        changed();
        session.tasks.add(edit.run(asked.request));
      },
      cancelEdit: (id) => editMeant(id, ({ state }) => state !== "ended")?.cancel(),
      continueEdit: (id) => editMeant(id, () => true)?.continueInChat(),
    },
    subscriptions: [progress, offerEdits(sessions)],
  } satisfies Feature;
}
