import * as vscode from "vscode";
import { parseLater, TIME_EXAMPLES } from "../../automation/waking/when";
import { errorMessage } from "../../base/errors";
import { userZone } from "../../base/timeZone";
import { clockTime } from "../../messages/usage";
import type { Attachment, Thread } from "../../threads";
import type { Feature, Target } from "../chat/feature";
import { returningFocus } from "../chat/focus";
import { askFor, iconless } from "../shared/dialogs";
import type { Sessions } from "../shared/sessions";

const TITLE = "Send Later";
const LATER = /^\s*\/later\b/;
const PRESETS = {
  "In 20 minutes": "20m",
  "In an hour": "1h",
  "In 3 hours": "3h",
  "At 9 in the morning": "9am",
};
const NO_MESSAGE = `Type a time and a message, as in “/later 20m check the build”. A time is such as ${TIME_EXAMPLES}.`;

type When = { at: number } | { key: string };
/** A wait counts from the choice, and not from when the list was drawn. */
type Choice = vscode.QuickPickItem & { when?: () => When };

function timeChoice(label: string, time: string): Choice[] {
  const { at, message } = parseLater(time, Date.now(), userZone());
  if (!at || message) return [];
  const when = () => ({ at: parseLater(time, Date.now(), userZone()).at ?? at });
  return [{ label, description: clockTime(at, userZone()), iconPath: new vscode.ThemeIcon("watch"), when }];
}

const threadChoice = ({ key, status }: Thread): Choice => ({
  label: iconless(status.title || "New thread"),
  description: "when it finishes, with its answer",
  iconPath: new vscode.ThemeIcon("comment-discussion"),
  when: () => ({ key }),
});

/** Offers a few times and the threads that are at work, and takes any time that is typed. */
function pickWhen(others: Thread[]): Promise<When | undefined> {
  const offered = [
    ...Object.entries(PRESETS).flatMap(([label, time]) => timeChoice(label, time)),
    { label: "Running threads", kind: vscode.QuickPickItemKind.Separator },
    ...others.map(threadChoice),
  ];
  const typed = (text: string): Choice[] => {
    try {
      return timeChoice(text, text);
    } catch (error) {
      return [{ label: iconless(errorMessage(error)), iconPath: new vscode.ThemeIcon("warning") }];
    }
  };
  const picker = vscode.window.createQuickPick<Choice>();
  picker.title = TITLE;
  picker.placeholder = `Pick when, or type a time such as ${TIME_EXAMPLES}`;
  picker.items = offered;
  picker.onDidChangeValue((text) => {
    picker.items = [...typed(text).map((choice) => ({ ...choice, alwaysShow: true })), ...offered];
  });
  picker.show();
  return new Promise<When | undefined>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0]?.when && resolve(picker.selectedItems[0].when()));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

/** `/later`, "Send Later…", and the buttons that have a thread wait for a limit or a command. */
export function wakingFeature(sessions: Sessions) {
  const wakingOf = ({ session }: Target) => sessions.automationOf(session).waking;

  /** Takes the draft's attachments along. Resolves with false if the user chose no time. */
  async function postpone(target: Target, text: string, at: number | undefined, fromEditor: Attachment[]) {
    const { chat, thread } = target;
    const waking = wakingOf(target);
    const attached = thread.draft.attachments;
    const message = { text, attachments: [...attached, ...fromEditor] };
    const when = at ? { at } : await returningFocus(chat, () => pickWhen(waking.atWorkBeside(thread)));
    if (!when) return false;
    await ("at" in when
      ? waking.sendAt(thread, message, when.at)
      : waking.sendAfter(thread, message, when.key));
    for (const { id } of attached) thread.draft.detach(id);
    return true;
  }

  return {
    actions: {
      async later(target, { typed, editorChip }) {
        const { chat, thread } = target;
        const { at, message } = parseLater(typed.replace(LATER, ""), Date.now(), userZone());
        if (!message && !thread.draft.attachments.length) throw new Error(NO_MESSAGE);
        const stored = await postpone(target, message, at, thread.editor.attachments(editorChip));
        // A panel clears its own text, unless it has gone on to another thread.
        if (stored && chat.key !== thread.key) thread.draft.setText(thread.draft.text.replace(typed, ""));
        return stored;
      },
      continueAfterLimit: (target) => wakingOf(target).continueAfterLimit(target.thread),
      tellWhenEnded: (target, { id }) => wakingOf(target).tellWhenEnded(target.thread, id),
      wake: (target, { id, action }) =>
        action === "send" ? wakingOf(target).sendNow(id) : wakingOf(target).cancel(target.thread, id),
    },
    threadCommands: {
      async sendLater(target) {
        const { draft, editor } = target.thread;
        if (draft.empty) {
          const prompt = "The message that Codex is to get later.";
          // In the composer, it is not lost if no time is chosen.
          draft.restore((await askFor({ title: TITLE, prompt }, (text) => text.trim())) ?? "", []);
        }
        const typed = draft.text;
        const { at, message } = LATER.test(typed)
          ? parseLater(typed.replace(LATER, ""), Date.now(), userZone())
          : { at: undefined, message: typed.trim() };
        if (!message && !draft.attachments.length) return;
        if (!(await postpone(target, message, at, editor.attachments(editor.chip?.id)))) return;
        draft.setText(draft.text.replace(typed, ""));
        await target.chat.reveal();
      },
    },
  } satisfies Omit<Feature, "subscriptions">;
}
