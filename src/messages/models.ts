import type { Model } from "./view";

/** Codex lists only OpenAI's models, so one that the config or the user names may be missing. */
export function withConfigured(models: Model[], id: string | null | undefined): Model[] {
  if (!id || models.some((model) => model.id === id)) return models;
  return [{ id, label: id, isDefault: false, defaultEffort: "", efforts: [] }, ...models];
}
