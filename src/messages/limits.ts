/** Codex refuses a message with more text than this, attachments included. */
export const MAX_MESSAGE_CHARS = 1_048_576;
export const MAX_IMAGE_BYTES = 20 * 1024 * 1024;
/** How many rows of a transcript a panel holds at once. */
export const MAX_ROWS = 160;

export function messageTooLong(length: number): string | undefined {
  if (length <= MAX_MESSAGE_CHARS) return undefined;
  return (
    `This message has ${length.toLocaleString("en")} characters, and Codex takes at most ` +
    `${MAX_MESSAGE_CHARS.toLocaleString("en")}. Put the long part in a file and ask Codex to read it.`
  );
}

export function imageTooLarge(name: string, bytes: number): string | undefined {
  if (bytes <= MAX_IMAGE_BYTES) return undefined;
  return `${name} is larger than ${MAX_IMAGE_BYTES / 1024 / 1024} MB. Scale it down and attach it again.`;
}

/** How many rows a panel starts with, and gains by scrolling. */
export const ROWS_PER_STEP = 40;
