/** Ends a text of which only the start was kept. It is a sentence, so that the text says so wherever it is shown. */
export const CUT_ENDING = "\n[Cut by Codex Threads: the rest was too large to read.]";

/** Whether a value is cut text, or stands in for a list or an object that was left out. */
export const isCut = (value: unknown): boolean =>
  Array.isArray(value) ? isCut(value[0]) : typeof value === "string" && value.endsWith(CUT_ENDING);
