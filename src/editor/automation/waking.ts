import { parseLater, TIME_EXAMPLES } from "../../automation/waking/when";
import { errorMessage } from "../../base/errors";
import { userZone } from "../../base/timeZone";
import { clockTime } from "../../messages/usage";
import type { Attachment, Thread } from "../../threads";
import type { Feature, Target } from "../chat/feature";
import { returningFocus } from "../chat/focus";
import { askFor } from "../shared/dialogs";
import type { Sessions } from "../shared/sessions";
import { askAlone, type Choice } from "./ask";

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
function timeChoice(label: string, time: string): Choice<() => When>[] {
  const { at, message } = parseLater(time, Date.now(), userZone());
  if (!at || message) return [];
  const value = () => ({ at: parseLater(time, Date.now(), userZone()).at ?? at });
  return [{ label, description: clockTime(at, userZone()), icon: "watch", value }];
}

const threadChoice = ({ key, status }: Thread): Choice<() => When> => ({
  label: status.title || "New thread",
  description: "when it finishes, with its answer",
  icon: "comment-discussion",
  value: () => ({ key }),
});

/** Offers a few times and the threads that are at work, and takes any time that is typed. */
async function pickWhen(others: Thread[]): Promise<When | undefined> {
  function choices(typed: string): Choice<() => When>[] {
    const matching = [
      ...Object.entries(PRESETS).flatMap(([label, time]) => timeChoice(label, time)),
      ...others.map(threadChoice),
    ].filter(({ label }) => label.toLowerCase().includes(typed.trim().toLowerCase()));
    try {
      return [...timeChoice(typed, typed), ...matching];
    } catch (error) {
      return [{ label: errorMessage(error), icon: "error" }, ...matching];
    }
  }
  const placeholder = `Pick when, or type a time such as ${TIME_EXAMPLES}`;
  return (await askAlone(TITLE, { placeholder, choices }))?.();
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
