export const composer = (chat) => chat.getByRole("textbox", { name: "Message Codex", exact: true });
export const transcript = (chat) => chat.getByRole("log", { name: "Transcript" });
export const button = (chat, name) => chat.getByRole("button", { name, exact: true });

/** Waits until this many turns on screen have ended. */
export const turnsEnded = (chat, count) =>
  chat
    .locator(".row-turn")
    .nth(count - 1)
    .waitFor();
