import * as vscode from "vscode";
import type { ActionArgs } from "../../messages/actions";
import type { Session } from "../../session/session";
import { openExternal } from "../shared/external";

/** Codex waits for the browser on a port of its own machine, which has to be forwarded when that is remote. */
export async function openSignInPage(url: string): Promise<void> {
  const callback = new URL(url).searchParams.get("redirect_uri");
  if (callback && vscode.env.remoteName) await vscode.env.asExternalUri(vscode.Uri.parse(callback));
  await openExternal(url);
}

export async function signIn({ account }: Session, method: ActionArgs<"signIn">["method"]): Promise<void> {
  if (method === "cancel") return account.cancelSignIn();
  if (method !== "apiKey") {
    const url = await account.startSignIn({ type: method === "browser" ? "chatgpt" : "chatgptDeviceCode" });
    // A device code has to be read before its page is of use.
    if (url && method === "browser") await openSignInPage(url);
    return;
  }
  // Asked for here, so that the key never passes through the panel.
  const typed = await vscode.window.showInputBox({
    title: "OpenAI API key",
    prompt: "Codex keeps it with its own login.",
    password: true,
    ignoreFocusOut: true,
  });
  const apiKey = typed?.trim();
  if (apiKey) await account.startSignIn({ type: "apiKey", apiKey });
}
