/** Appended to a truncated text. It is a readable sentence, so that the text explains itself wherever shown. */
export const CUT_ENDING = "\n[Cut by Codex Threads: the rest was too large to read.]";

/** Whether a value is truncated text, or the placeholder for a list or an object that was left out. */
export const isCut = (value: unknown): boolean =>
  Array.isArray(value) ? isCut(value[0]) : typeof value === "string" && value.endsWith(CUT_ENDING);
