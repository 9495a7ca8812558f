import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

/** Only percent-encoded text, which cannot end the attribute that it is put in. */
export const isDiagram = (href: string): boolean => /^data:image\/svg\+xml,[\w%.!~*'()-]+$/.test(href);

let tab: vscode.WebviewPanel | undefined;

/** Shows a diagram that the panel has drawn in the editor area, as an image on a page without scripts. */
export function showDiagram(url: string, viewColumn: vscode.ViewColumn): void {
  if (!tab) {
    tab = vscode.window.createWebviewPanel("codexThreads.diagram", "Diagram", viewColumn, {
      localResourceRoots: [],
    });
    tab.onDidDispose(() => (tab = undefined));
  }
  const nonce = randomBytes(18).toString("hex");
  tab.webview.html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'nonce-${nonce}'">
    <title>Diagram</title>
    <style nonce="${nonce}">
      body { display: grid; min-height: 100vh; padding: 0; }
      img { max-width: none; max-height: none; margin: auto; padding: 16px; zoom: 1.25; }
    </style>
  </head>
  <body><img src="${url}" alt="Diagram"></body>
</html>`;
  tab.reveal();
}
