import * as vscode from "vscode";
import { readAddress } from "../../automation/notifications/address";
import type { Actions, GlobalCommands } from "../chat/feature";
import { askFor, pick, showInfo, withProgress } from "../shared/dialogs";
import type { Sessions } from "../shared/sessions";
import { NOTIFICATION_SECRET } from "../shared/settings";

const TITLE = "Set Notification Address";
const TEST = "Send a Test Message";

export const notificationActions = (sessions: Sessions) =>
  ({
    dismissUndelivered: ({ session }) => sessions.automationOf(session).notifications.dismiss(),
  }) satisfies Partial<Actions>;

export function notificationCommands(sessions: Sessions, secrets: vscode.SecretStorage) {
  async function test(): Promise<void> {
    const [session] = sessions.all;
    if (!session) throw new Error("Open a trusted folder to send a test message.");
    await withProgress("Sending a test message", () => sessions.automationOf(session).notifications.test());
    void showInfo("The test message was delivered.");
  }

  /** Asked for here, so that the address never passes through the panel. */
  async function set(): Promise<void> {
    const prompt =
      "A webhook of ntfy, Slack, Discord or the like. " +
      "While this window is not focused, it gets a thread's title and state, and no code or reply.";
    const address = await askFor({ title: TITLE, prompt, password: true }, readAddress);
    if (!address) return;
    await secrets.store(NOTIFICATION_SECRET, address.href);
    if (await showInfo(`Notifications go to ${address.host} while this window is not focused.`, TEST)) {
      await test();
    }
  }

  async function remove(): Promise<void> {
    await secrets.delete(NOTIFICATION_SECRET);
    void showInfo("The notification address is removed. Nothing is posted any more.");
  }

  return {
    async setNotificationAddress() {
      const stored = await secrets.get(NOTIFICATION_SECRET);
      if (!stored) return set();
      const choices = [
        { label: TEST, run: test },
        { label: "Change the Address…", run: set },
        { label: "Remove the Address", run: remove },
      ];
      await (
        await pick(choices, { title: TITLE, placeHolder: `Notifications go to ${new URL(stored).host}` })
      )?.run();
    },
  } satisfies GlobalCommands;
}
