/** Quotes untrusted text, such as a file name, for a prompt, so that it cannot start a new line or a tag. */
export const quote = (text: string): string => JSON.stringify(text).replaceAll("<", "\\u003c");
