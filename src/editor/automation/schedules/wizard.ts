import * as vscode from "vscode";
import { grantedBy } from "../../../automation/schedules/access";
import type { Plan } from "../../../automation/schedules/schedule";
import { ONLY_WHILE_OPEN, timingText, titleOf } from "../../../automation/schedules/words";
import { userZone } from "../../../base/timeZone";
import { mentions } from "../../../context";
import { accessOption } from "../../../messages/access";
import { effortName, findModel, isCostly } from "../../../messages/models";
import type { Session } from "../../../session/session";
import { policyFor, type Thread } from "../../../threads";
import { confirm, withProgress } from "../../shared/dialogs";
import { ask, BACK, type Choice, type Frame } from "../ask";
import {
  accessOf,
  nextTimesText,
  type Offer,
  places,
  profiles,
  questions,
  quietRuns,
  type Topic,
} from "./questions";

/** A new schedule is asked these, and then shown its summary, from which all else can be changed. */
const FIRST: Topic[] = ["message", "when"];

export function readOffer(session: Session, draft: string): Promise<Offer> {
  return withProgress("Asking Codex for its models and skills", async () => {
    const [skills, rules, noWorktree] = await Promise.all([
      session.checkout.context.skills(),
      session.readAccessRules(),
      session.worktrees.whyNot(),
      session.account.ensureModels(),
    ]);
    return {
      skills,
      rules,
      noWorktree,
      folder: session.openedAs,
      draft: draft.trim(),
      models: session.account.models,
    };
  });
}

const writesAnywhere = (plan: Plan, { rules }: Offer) => !!policyFor(accessOf(plan), rules)?.writesAnywhere;

/** A new schedule begins with a thread's choices, but for full access and a costly effort, which have to be chosen for it. */
export function firstPlan({ status }: Thread, check: string | undefined, offer: Offer): Plan {
  const { model, effort, access, permissions, profile } = status.options;
  const listed = findModel(offer.models, model);
  const options = {
    model: model ?? listed?.id,
    access,
    permissions,
    profile,
    effort: effort && !isCostly(effort) ? effort : listed?.defaultEffort,
  };
  const plan = {
    text: "",
    skills: [],
    cron: "",
    zone: userZone(),
    inWorktree: !offer.noWorktree,
    options,
    check,
  };
  if (!writesAnywhere(plan, offer)) return plan;
  return { ...plan, options: { ...options, access: "workspace", permissions: undefined } };
}

function summary(plan: Plan, offer: Offer, action: string): Choice<Topic | "done">[] {
  const { model, effort, profile = "standard" } = plan.options;
  const listed = findModel(offer.models, model);
  const row = (value: Topic, icon: string, label: string, description: string, detail?: string) => ({
    value,
    icon,
    label,
    description,
    detail,
  });
  const unavailable =
    !policyFor(accessOf(plan), offer.rules) && "Your Codex config does not allow this. Choose another.";
  return [
    { value: "done", icon: "check", label: action, detail: ONLY_WHILE_OPEN },
    { kind: vscode.QuickPickItemKind.Separator, label: "" },
    row("message", "comment", "Message", titleOf({ text: plan.text })),
    row("name", "tag", "Name", plan.name ?? "None"),
    row("when", "calendar", "When", timingText(plan), nextTimesText(plan)),
    row(
      "where",
      "git-branch",
      "Where",
      places[plan.inWorktree ? "worktree" : "folder"].label,
      offer.noWorktree,
    ),
    row("access", "shield", "Access", accessOption(accessOf(plan)).label, unavailable || undefined),
    row("check", "beaker", "Check", plan.check ?? "None"),
    row("model", "hubot", "Model", listed?.label ?? model ?? "Codex's default"),
    ...(listed?.efforts.length
      ? [row("effort", "dashboard", "Effort", effortName(effort ?? "default"))]
      : []),
    row("profile", "note", "Prompt", profiles[profile].label),
    row("answer", "eye", "If no file changes", quietRuns[plan.wantsAnswer ? "shown" : "putAway"].label),
  ];
}

/** Nobody watches a run, so this is asked for each schedule, whatever the user has confirmed for their own threads. */
async function mayHaveItsAccess(plan: Plan, offer: Offer): Promise<boolean> {
  const detail =
    "Each run can use any command without asking, with the network and every file that you can reach, while you are away. " +
    "Undo covers only the workspace.";
  return (
    !writesAnywhere(plan, offer) || confirm("Give this schedule full access?", detail, "Give Full Access")
  );
}

/** Has the user complete a plan, and resolves with it as far as they came. One that has its times begins at the summary. */
export async function runWizard(
  title: string,
  action: string,
  start: Plan,
  offer: Offer,
): Promise<{ plan: Plan; isConfirmed: boolean }> {
  const isNew = !start.cron;
  const frameAt = (at: number): Frame =>
    isNew
      ? { title, step: at + 1, totalSteps: FIRST.length + 1, canGoBack: at > 0 }
      : { title, canGoBack: false };
  let plan = start;

  for (let at = isNew ? 0 : FIRST.length; ;) {
    const step = FIRST[at];
    const topic =
      step ??
      (await ask(frameAt(at), {
        placeholder: "Press Enter, or pick what to change",
        choices: summary(plan, offer, action),
      }));
    if (topic === undefined) return { plan, isConfirmed: false };
    if (topic === BACK) at--;
    else if (topic !== "done") {
      const change = await ask(
        step ? frameAt(at) : { title, canGoBack: true },
        questions[topic](plan, offer),
      );
      if (change === undefined) return { plan, isConfirmed: false };
      if (change !== BACK) plan = { ...plan, ...change };
      if (step) at += change === BACK ? -1 : 1;
    } else if (policyFor(accessOf(plan), offer.rules) && (await mayHaveItsAccess(plan, offer))) {
      const known = [...new Set([...start.skills, ...offer.skills.map(({ name }) => name)])];
      const skills = known.filter((name) => mentions(plan.text, name));
      return { plan: { ...plan, skills, granted: grantedBy(plan.options, offer.rules) }, isConfirmed: true };
    }
  }
}
