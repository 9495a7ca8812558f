/** A name or other short foreign text in a prompt, unable to start a line or a tag of its own. */
export const quote = (text: string): string => JSON.stringify(text).replaceAll("<", "\\u003c");
