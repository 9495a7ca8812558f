import * as vscode from "vscode";
import { parseLink } from "../../messages/links";

/** A web address is passed on as text, since a Uri would decode what is escaped in its query. */
export async function openExternal(url: string): Promise<void> {
  if (parseLink(url)?.kind !== "external") {
    throw new Error(`${url} is not a web address, and was not opened.`);
  }
  if (/^https?:/.test(url)) await vscode.commands.executeCommand("vscode.open", url);
  else await vscode.env.openExternal(vscode.Uri.parse(url, true));
}
