import { randomBytes } from "node:crypto";
import * as vscode from "vscode";

/** Only percent-encoded text, which cannot end the attribute that it is put in. */
export const isDiagram = (href: string): boolean => /^data:image\/svg\+xml,[\w%.!~*'()-]+$/.test(href);

let tab: vscode.WebviewPanel | undefined;

/**
 * Shows a diagram that the panel has drawn in the editor area, fitted to the tab until a click zooms in. The page has no
 * scripts, so a checkbox holds the zoom.
 */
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
      body { padding: 0; }
      label { display: grid; min-height: 100vh; cursor: zoom-in; }
      input { position: fixed; opacity: 0; }
      img { box-sizing: border-box; max-width: 100vw; max-height: 100vh; margin: auto; padding: 16px; object-fit: contain; }
      input:focus-visible + img { outline: 1px solid var(--vscode-focusBorder); outline-offset: -1px; }
      label:has(:checked) { cursor: zoom-out; }
      :checked + img { max-width: none; max-height: none; zoom: 1.25; }
    </style>
  </head>
  <body><label><input type="checkbox" aria-label="Zoom in"><img src="${url}" alt="Diagram"></label></body>
</html>`;
  tab.reveal();
}
