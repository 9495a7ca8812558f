import { readFileSync, writeFileSync } from "node:fs";
import { composer, dialog } from "./panel.mjs";
import { until } from "./workbench.mjs";

/** Shows up in the palette once the commands before it have finished. */
const DONE = "?done";

/** Each is bound to a key, which is far quicker than the palette and also runs a command that is disabled. */
const chores = {
  endNextThread: [
    "codexThreads.showWaitingThread",
    "codexThreads.stop",
    "codexThreads.stopBackgroundCommands",
  ],
  discardEditor: ["workbench.action.revertAndCloseActiveEditor"],
  tidy: [
    "codexThreads.stop",
    "codexThreads.stopBackgroundCommands",
    "codexThreads.keepAll",
    "workbench.action.closeAllEditors",
    "workbench.action.terminal.killAll",
    "workbench.action.closePanel",
    "notifications.clearAll",
    { command: "workbench.action.quickOpen", args: DONE },
  ],
  newThread: ["codexThreads.newThread"],
};
const keyOf = (chore) => `F${6 + Object.keys(chores).indexOf(chore)}`;
export const choreKeys = Object.entries(chores).map(([chore, commands]) => ({
  key: `ctrl+alt+shift+${keyOf(chore)}`,
  command: "runCommands",
  args: { commands },
}));

/** Stops all that runs, closes all that is open, and puts these settings in force. */
export async function clearWindow(editor, settings) {
  const { page } = editor;
  const calling = page.locator(".statusbar-item", { hasText: /Codex: \d/ });
  const palette = page.locator(".quick-input-box input");

  editor.link.delayMs = 0;
  await repeatWhile(editor, "endNextThread", calling);
  await repeatWhile(editor, "discardEditor", page.locator(".tab.dirty"));
  await restoreSettings(editor, settings);
  await perform(
    editor,
    "tidy",
    async () => (await palette.isVisible()) && (await palette.inputValue()) === DONE,
  );
  await palette.press("Escape");
}

/** The panel is given the focus only once it has moved to the new thread. */
export const showEmptyThread = (editor) =>
  perform(editor, "newThread", async () => isReadyToType(await editor.chat()));

const isReadyToType = async (chat) =>
  (await chat.getByRole("heading", { name: /^Work with Codex/ }).isVisible()) &&
  composer(chat).evaluate((input) => !input.value && input.matches(":focus") && document.hasFocus());

/** Runs a chore until it has had its effect, since a key is lost when something takes the focus meanwhile. */
function perform(editor, chore, isDone) {
  return until(`the reset (${chore})`, async () => {
    if (await dialog(editor).isVisible()) await dialog(editor).press("Escape");
    // A terminal would keep the key to itself.
    await editor.page.locator(".part.statusbar").press(`Control+Alt+Shift+${keyOf(chore)}`);
    return until(chore, isDone, 10_000);
  });
}

async function repeatWhile(editor, chore, leftOver) {
  const progress = async () =>
    String([await leftOver.allInnerTexts(), await editor.page.locator(".tab").count()]);
  while (await leftOver.count()) {
    const before = await progress();
    await perform(editor, chore, async () => !(await leftOver.count()) || (await progress()) !== before);
  }
}

async function restoreSettings(editor, settings) {
  const { loaded, live } = editor.profile.settingsFiles;
  // The editor saves a setting in the first file, which code-server reads only as a window loads.
  if (readFileSync(loaded, "utf8") !== settings.loaded) {
    writeFileSync(loaded, settings.loaded);
    writeFileSync(live, settings.live);
    await editor.reload();
    await editor.openChat();
  } else if (readFileSync(live, "utf8") !== settings.live) {
    await writeSettings(editor, live, settings.live);
  }
}

/** Returns once the editor has read the file, which the window's title shows. */
export async function writeSettings({ page }, file, text) {
  const title = "Reading the settings";
  const isShown = async () => (await page.title()).includes(title);
  writeFileSync(file, JSON.stringify({ ...JSON.parse(text), "window.title": title }));
  await until("the new settings", isShown);
  writeFileSync(file, text);
  await until("the usual title", async () => !(await isShown()));
}
