import { capitalize } from "./words";

/** Codex's advice to move from a model to another. */
export interface Upgrade {
  /** The successor's id. */
  to: string;
  /** In epoch milliseconds, once the model's end has been announced. */
  retiresAt?: number;
  /** Codex's own words on it. */
  remark?: string;
}

export interface Model {
  id: string;
  label: string;
  description?: string;
  isDefault: boolean;
  defaultEffort: string;
  efforts: string[];
  effortDescriptions: Partial<Record<string, string>>;
  /** Set if the model has the Fast tier. */
  fast?: { description?: string };
  upgrade?: Upgrade;
}

/** Adds the model `id` to the list if it is missing. Codex lists only OpenAI's models, not custom ones. */
export function withConfigured(models: Model[], id: string | null | undefined): Model[] {
  if (!id || models.some((model) => model.id === id)) return models;
  return [
    { id, label: id, isDefault: false, defaultEffort: "", efforts: [], effortDescriptions: {} },
    ...models,
  ];
}

/** The model of this id, or without one Codex's default. */
export const findModel = (models: Model[], id: string | undefined): Model | undefined =>
  models.find((model) => (id ? model.id === id : model.isDefault));

export const effortName = (effort: string) => (effort === "xhigh" ? "Extra high" : capitalize(effort));

const everydayEfforts = ["none", "minimal", "low", "medium", "high", "xhigh"];

/** Max, Ultra and Persistent can use up a limit in a few turns. One from a newer Codex is taken to do the same. */
export const isCostly = (effort: string | undefined): boolean =>
  !!effort && !everydayEfforts.includes(effort);

/** The few words beside an effort's name in a picker. */
export const effortNote = (model: Model, effort: string): string | undefined =>
  effort === model.defaultEffort ? "default" : isCostly(effort) ? "this thread only" : undefined;

export const successorName = (models: Model[], { to }: Upgrade): string => findModel(models, to)?.label ?? to;

/** Says what becomes of a model, in words that follow its name. */
export function upgradeNote(models: Model[], upgrade: Upgrade, now: number): string {
  const { retiresAt } = upgrade;
  if (retiresAt === undefined) return `superseded by ${successorName(models, upgrade)}`;
  const day = new Date(retiresAt).toLocaleDateString(undefined, { dateStyle: "medium" });
  return `${retiresAt > now ? "retires" : "retired"} on ${day}`;
}
