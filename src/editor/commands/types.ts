import type { App } from "../app";
import type { Target } from "../target";

/** `argument` is whatever the caller gave: a slash command's text, or a menu's resource. */
export type ThreadCommand = (target: Target, argument: unknown, more?: unknown) => unknown;
export type WindowCommand = (app: App, argument: unknown) => unknown;

export const textOf = (argument: unknown) =>
  typeof argument === "string" && argument.trim() ? argument : undefined;
