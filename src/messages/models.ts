import { capitalize } from "./words";

export interface Model {
  id: string;
  label: string;
  isDefault: boolean;
  defaultEffort: string;
  efforts: string[];
}

/** Adds the model `id` to the list if it is missing. Codex lists only OpenAI's models, not custom ones. */
export function withConfigured(models: Model[], id: string | null | undefined): Model[] {
  if (!id || models.some((model) => model.id === id)) return models;
  return [{ id, label: id, isDefault: false, defaultEffort: "", efforts: [] }, ...models];
}

export const effortName = (effort: string) => (effort === "xhigh" ? "Extra high" : capitalize(effort));
