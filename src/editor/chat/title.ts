import type { Thread } from "../../threads";

const MAX_LENGTH = 32;

/** A thread's title, cut to fit an editor's tab. */
export const shortTitle = ({ status: { title } }: Thread) =>
  title.length > MAX_LENGTH ? `${title.slice(0, MAX_LENGTH)}…` : title || "New thread";
