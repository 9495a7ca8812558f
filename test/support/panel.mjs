import { descendantsOf } from "./processTable.mjs";
import { pinnedCodex } from "./sandbox.mjs";

export const composer = (chat) => chat.getByRole("textbox", { name: "Message Codex", exact: true });
export const transcript = (chat) => chat.getByRole("log", { name: "Transcript" });
export const button = (chat, name) => chat.getByRole("button", { name, exact: true });

/** Waits until this many turns on screen have ended. */
export const turnsEnded = (chat, count) =>
  chat
    .locator(".row-turn")
    .nth(count - 1)
    .waitFor();

export const dialog = (editor) => editor.page.locator(".monaco-dialog-box");

/** Starts an empty thread in the side bar. */
export async function newThread(chat) {
  await composer(chat).fill("");
  await button(chat, "New thread").click();
  await chat.getByRole("heading", { name: /^Work with Codex/ }).waitFor();
}

/** The toolbar's button for "Model", "Reasoning" or "Access". */
export const picker = (chat, name) => chat.getByRole("button", { name: new RegExp(`^${name}: `) });
export const menuItem = (chat, label) =>
  chat.locator("[role^=menuitem]", { has: chat.getByText(label, { exact: true }) });

export async function chosenIn(chat, name) {
  return (await picker(chat, name).getAttribute("aria-label")).slice(`${name}: `.length);
}

export async function choose(chat, name, option) {
  await picker(chat, name).click();
  await menuItem(chat, option).click();
}

/** Picks from the menu of the button with this name. */
export async function chooseFrom(chat, menu, option) {
  await button(chat, menu).click();
  await menuItem(chat, option).click();
}

/** The ids of the window's Codex processes. */
export const codexServers = (editor) =>
  descendantsOf(editor.server.pid)
    .filter(({ command }) => command.startsWith(`${pinnedCodex()} app-server`))
    .map(({ pid }) => pid);

/** Presses the second key of one of our chords. */
export async function chord({ keyboard }, key) {
  await keyboard.press("Control+'");
  await keyboard.press(key);
}
