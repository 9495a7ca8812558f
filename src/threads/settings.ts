import type { Cached } from "../base/cached";
import type { Checkout } from "../checkout/checkout";
import type { AccessChoice } from "../messages/access";
import { findModel, isCostly } from "../messages/models";
import type { Profile, ThreadOptions } from "../messages/options";
import { FAST_TIER } from "../protocol/account";
import type { RequestParams } from "../protocol/requests";
import type { LoadedThread } from "../protocol/threads";
import { policyFor } from "./access/policy";
import type { ModelChoice, ThreadServices } from "./services";
import type { ThreadRecord } from "./store";

interface Needs extends Pick<ThreadServices, "folder" | "account" | "editor" | "defaults"> {
  record: Cached<ThreadRecord>;
  checkout: Pick<Checkout, "root" | "config" | "own">;
}

type TurnParams = Pick<
  RequestParams["turn/start"],
  "model" | "effort" | "serviceTier" | "summary" | "collaborationMode"
>;

/** A thread's own choices, with the folder's and the editor's defaults for those that it has not made. */
export class ThreadSettings {
  constructor(private readonly needs: Needs) {}

  /** The checkout's root, then the other folders that the thread may change. */
  get folders(): string[] {
    return [this.needs.checkout.root, ...this.otherFolders];
  }

  /** Those that are still in the window. In a worktree, one of the same repository is the worktree's copy. */
  get otherFolders(): string[] {
    const open = this.needs.editor.workspaceFolders();
    return this.stored.otherFolders
      .filter((folder) => open.includes(folder))
      .map((folder) => this.needs.checkout.own(folder));
  }

  get access(): AccessChoice {
    const { access = this.needs.defaults().access, permissions } = this.stored.options;
    return { access, permissions };
  }

  /** The next turn may write anywhere. */
  get fullAccess(): boolean {
    const { rules } = this.needs.checkout.config;
    return rules ? !!policyFor(this.access, rules)?.writesAnywhere : this.access.access === "full";
  }

  get plan(): boolean | undefined {
    return this.stored.options.plan;
  }

  /** Fixed at the first turn. A thread that began in another client has Codex's standard prompt. */
  get profile(): Profile {
    const { options, threadId } = this.stored;
    return options.profile ?? (threadId ? "standard" : this.needs.defaults().profile);
  }

  /** Fixed at the first turn too, since a resume cannot add tools. */
  get hasEditorTools(): boolean {
    const { editorTools, threadId } = this.stored;
    return threadId ? !!editorTools : this.needs.defaults().editorTools;
  }

  /** Fixed with the profile, whose instructions stay with the thread. */
  get hasSandboxNote(): boolean {
    const { sandboxNote, threadId } = this.stored;
    return threadId ? !!sandboxNote : this.profile === "lean";
  }

  /** A new thread with no choice of its own starts with the last one made in the folder. */
  get modelChoice(): ModelChoice {
    const { options, threadId } = this.stored;
    const { model, effort } = options;
    return (threadId ?? model ?? effort) ? { model, effort } : this.inherited(this.needs.folder.value);
  }

  /** The options of a new thread that is made from this one. What costs extra has to be chosen again. */
  get handedOn(): ThreadOptions {
    const { options } = this.stored;
    const effort = isCostly(options.effort) ? this.needs.folder.value.effort : options.effort;
    return { ...options, ...this.inherited({ model: options.model, effort }), fast: undefined };
  }

  /** The user's Codex config can turn them off. */
  get hasGoals(): boolean {
    return this.needs.checkout.config.values?.features?.goals !== false;
  }

  /** What the next turn will run with. `loaded` is Codex's reply to loading the thread. */
  options(loaded: LoadedThread | undefined): ThreadOptions & AccessChoice {
    const { model, effort } = this.modelChoice;
    const config = this.needs.checkout.config.values;
    const id = model ?? loaded?.model ?? config?.model ?? undefined;
    return {
      model: id,
      effort: effort ?? loaded?.reasoningEffort ?? config?.model_reasoning_effort ?? undefined,
      fast: this.isFast(id, loaded),
      dismissedUpgrade: this.stored.options.dismissedUpgrade,
      ...this.access,
      plan: this.plan,
      profile: this.profile,
    };
  }

  /** The change holds at once, and the result resolves when it is stored. Throws for one that cannot be made. */
  setOptions(change: ThreadOptions): Promise<unknown> {
    const { record, folder } = this.needs;
    if (change.profile && this.stored.threadId) {
      throw new Error("A thread keeps the prompt that it began with. Start a new one to change it.");
    }
    const choice = this.modelAfter(change);
    return Promise.all([
      record.update(({ options, usedPlanMode }) => ({
        options: { ...options, ...(change.access && { permissions: undefined }), ...change, ...choice },
        usedPlanMode: usedPlanMode ?? (change.plan ? true : undefined),
      })),
      choice && folder.setModel(isCostly(choice.effort) ? { model: choice.model } : choice),
    ]);
  }

  setOtherFolders(otherFolders: string[]): Promise<void> {
    return this.needs.record.update(() => ({ otherFolders }));
  }

  turnParams(loaded: LoadedThread): TurnParams {
    const { model, effort } = this.modelChoice;
    const { account, checkout } = this.needs;
    // Codex asks for no reasoning summary by itself. Other providers, and OpenAI for most API keys, refuse one.
    const offersSummary = loaded.modelProvider === "openai" && account.type === "chatgpt";
    const summary = offersSummary && !checkout.config.values?.model_reasoning_summary ? "auto" : undefined;
    const { serviceTier } = this;
    if (!this.stored.usedPlanMode) return { model, effort, serviceTier, summary };
    const settings = {
      model: model ?? loaded.model,
      reasoning_effort: effort ?? loaded.reasoningEffort ?? null,
      developer_instructions: null,
    };
    return { serviceTier, summary, collaborationMode: { mode: this.plan ? "plan" : "default", settings } };
  }

  private get stored(): ThreadRecord {
    return this.needs.record.value;
  }

  /** Undefined leaves the tier to Codex's config. Codex keeps one that it was given, so "off" has to be said too. */
  private get serviceTier(): string | undefined {
    const { fast } = this.stored.options;
    if (fast === undefined) return undefined;
    return fast ? FAST_TIER : "default";
  }

  /** Undefined if the tier is not to be had. Codex then ignores a request for it. */
  private isFast(model: string | undefined, loaded: LoadedThread | undefined): boolean | undefined {
    if (!findModel(this.needs.account.models, model)?.fast) return undefined;
    return this.stored.options.fast ?? loaded?.serviceTier === FAST_TIER;
  }

  /** Leaves out an effort that the model lacks, and a costly one, which earlier releases stored for the folder. */
  private inherited({ model, effort }: ModelChoice): ModelChoice {
    const offered = model ? findModel(this.needs.account.models, model)?.efforts : undefined;
    const fits = effort && !isCostly(effort) && (offered?.includes(effort) ?? true);
    return { model, effort: fits ? effort : undefined };
  }

  /** Undefined if the change leaves the model and the effort alone. */
  private modelAfter(change: ThreadOptions): ModelChoice | undefined {
    if (!(change.model ?? change.effort)) return undefined;
    const { model, effort } = { ...this.modelChoice, ...change };
    const offered = change.model ? this.needs.account.models.find(({ id }) => id === model) : undefined;
    const fits = !offered || (effort && offered.efforts.includes(effort));
    // The default is named too, since Codex would otherwise keep the last model's effort.
    return { model, effort: fits ? effort : offered.defaultEffort };
  }
}
