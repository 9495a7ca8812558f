import { timingsFor } from "../../../automation/schedules/presets";
import type { Plan } from "../../../automation/schedules/schedule";
import { runsADay, timesAfter, type Timing } from "../../../automation/schedules/times";
import { dueTimeText, partsOf, titleOf } from "../../../automation/schedules/words";
import { userZone } from "../../../base/timeZone";
import type { AccessRules } from "../../../checkout/accessRules";
import type { SkillInfo } from "../../../context";
import { accessOption } from "../../../messages/access";
import { effortName, findModel, type Model, withConfigured } from "../../../messages/models";
import type { ThreadOptions } from "../../../messages/options";
import { accessOptions } from "../../../threads";
import type { Choice, Question } from "../ask";
import { checkQuestion } from "../checks";

/** What a folder has to choose from. */
export interface Offer {
  skills: SkillInfo[];
  models: Model[];
  rules: AccessRules;
  /** Why the folder can have no worktree. */
  noWorktree: string | undefined;
  /** What is typed in the chat. The wizard's own box takes only one line. */
  draft: string;
  /** As the editor names it, for its tasks. */
  folder: string;
}

type Ask = (plan: Plan, offer: Offer) => Question<Partial<Plan>>;

const MANY_A_DAY = 24;
const SKILL_BEING_TYPED = /(?<=^|\s)\$([\w:-]*)$/;

export function nextTimesText(timing: Timing, now = Date.now()): string {
  const times = timesAfter(timing, now, 3).map((time) => dueTimeText(time, timing.zone, now));
  return `Next: ${times.join("  ·  ")}`;
}

export const accessOf = ({ options: { access = "ask", permissions } }: Plan) => ({ access, permissions });

const withOptions = (plan: Plan, change: ThreadOptions) => ({ options: { ...plan.options, ...change } });

const message: Ask = (plan, { skills, draft }) => ({
  placeholder: "Type the message that Codex is to get, or pick a skill",
  typed: plan.text.includes("\n") ? "" : plan.text,
  choices(typed) {
    const text = typed.trim();
    const [mention = "", start] = SKILL_BEING_TYPED.exec(typed) ?? [];
    const ofSkills = skills
      .filter(({ name }) => !text || (start !== undefined && name !== start && name.startsWith(start)))
      .map(({ name, description }) => {
        const fills = `${typed.slice(0, typed.length - mention.length)}$${name} `;
        return { icon: "sparkle", label: `$${name}`, description, fills };
      });
    const whole = (label: string, icon: string, each: string) =>
      each ? [{ label, icon, description: titleOf({ text: each }), value: { text: each } }] : [];
    const typedOne = whole("Send this message", "comment", text);
    if (text) {
      return skills.some(({ name }) => name === start)
        ? [...typedOne, ...ofSkills]
        : [...ofSkills, ...typedOne];
    }
    return [
      ...whole("Keep the message", "comment", plan.text),
      ...whole("Use what is typed in the chat", "comment-draft", draft),
      ...ofSkills,
    ];
  },
});

function timingChoice(timing: Timing, plan: Plan): Choice<Timing> {
  const { name, at } = partsOf(timing.cron);
  const count = runsADay(timing.cron);
  const notes = [
    at,
    timing.zone,
    count > MANY_A_DAY && `${count} runs a day, and each counts against your usage limit`,
  ];
  return {
    label: name,
    icon: "calendar",
    value: timing,
    isCurrent: timing.cron === plan.cron,
    description: notes.filter(Boolean).join(" · "),
    detail: nextTimesText(timing),
  };
}

const when: Ask = (plan) => ({
  placeholder: "Pick one, or type a time (7:30), a day (friday 5pm) or a cron expression (0 9 * * 1-5)",
  typed: plan.cron && plan.cron + (plan.zone === userZone() ? "" : ` ${plan.zone}`),
  choices(typed) {
    const timings = timingsFor(typed, userZone(), Date.now(), plan);
    if (Array.isArray(timings)) return timings.map((timing) => timingChoice(timing, plan));
    const [label = "", detail] = timings.problem.split(/(?<=\.) (.*)/);
    return [{ label, detail, icon: "error" }];
  },
});

export const places = {
  worktree: { label: "A new worktree", detail: "Your files stay as they are until you apply the changes" },
  folder: { label: "This folder", detail: "Each run changes your own files, also while you work on them" },
};

const where: Ask = ({ inWorktree }, { noWorktree }) => ({
  placeholder: "Where each run works",
  choices: [
    noWorktree
      ? { ...places.worktree, description: "not available", detail: noWorktree }
      : { ...places.worktree, value: { inWorktree: true }, isCurrent: inWorktree },
    { ...places.folder, value: { inWorktree: false }, isCurrent: !inWorktree },
  ],
});

const model: Ask = (plan, { models }) => ({
  placeholder: "Pick a model, or type its id",
  choices(typed) {
    const sought = typed.trim();
    const listed = withConfigured(models, plan.options.model);
    const found = listed.filter(({ id, label }) =>
      `${id} ${label}`.toLowerCase().includes(sought.toLowerCase()),
    );
    const other = withConfigured(listed, sought).filter((each) => !listed.includes(each));
    return [...found, ...other].map(({ id, label, description, efforts, defaultEffort }) => {
      const effort = efforts.find((each) => each === plan.options.effort) ?? (defaultEffort || undefined);
      const isCurrent = id === plan.options.model;
      return {
        label,
        detail: description,
        isCurrent,
        value: isCurrent ? {} : withOptions(plan, { model: id, effort }),
      };
    });
  },
});

const effort: Ask = (plan, { models }) => {
  const { efforts = [], effortDescriptions = {} } = findModel(models, plan.options.model) ?? {};
  return {
    placeholder: "Reasoning effort",
    choices: efforts.map((id) => ({
      label: effortName(id),
      detail: effortDescriptions[id],
      isCurrent: id === plan.options.effort,
      value: withOptions(plan, { effort: id }),
    })),
  };
};

const access: Ask = (plan, { rules }) => ({
  placeholder: "What Codex may do in each run. A request for more waits for you",
  choices: accessOptions(rules).map(({ id, label, detail, access, permissions }) => ({
    label,
    detail,
    isCurrent: id === accessOption(accessOf(plan)).id,
    value: withOptions(plan, { access, permissions }),
  })),
});

export const profiles = {
  standard: { label: "Standard", detail: "Codex's own instructions and tools" },
  lean: { label: "Lean", detail: "A shorter prompt and fewer tools, so fewer tokens" },
};

const profile: Ask = (plan) => ({
  placeholder: "The prompt that each run begins with",
  choices: (["standard", "lean"] as const).map((id) => ({
    ...profiles[id],
    isCurrent: id === plan.options.profile,
    value: withOptions(plan, { profile: id }),
  })),
});

const check: Ask = (plan, { folder }) => checkQuestion(folder, plan.check);

const name: Ask = (plan) => ({
  placeholder: "Type a name for the schedule, its threads and their notifications",
  typed: plan.name,
  choices: (typed) => [
    ...(typed.trim() ? [{ label: "Use this name", icon: "tag", value: { name: typed.trim() } }] : []),
    { label: "No name", icon: "circle-slash", value: { name: undefined } },
  ],
});

export const quietRuns = {
  putAway: {
    label: "Nothing to report",
    detail: "The thread is archived, and its answer is listed under the schedule",
  },
  shown: { label: "Ready for review", detail: "For a message whose answer is the point, such as a summary" },
};

const answer: Ask = ({ wantsAnswer }) => ({
  placeholder: "What a run counts as if it changes no file",
  choices: [
    { ...quietRuns.putAway, value: { wantsAnswer: false }, isCurrent: !wantsAnswer },
    { ...quietRuns.shown, value: { wantsAnswer: true }, isCurrent: !!wantsAnswer },
  ],
});

export const questions = { message, when, where, model, effort, access, profile, check, name, answer };
export type Topic = keyof typeof questions;
