import * as vscode from "vscode";

const SCHEME = "codex-threads-count";
/** A badge has room for two characters. */
const MAX_COUNT = 99;

/** Made once, since a `Uri` fills its own caches, and lines are compared to find those that need a redraw. */
const uris = Array.from({ length: MAX_COUNT }, (_, at) =>
  vscode.Uri.from({ scheme: SCHEME, path: String(at + 1) }),
);

/** As a line's resource, it puts a count at the right edge, where a long title cannot push it out of sight. */
export const countUri = (count: number): vscode.Uri | undefined => uris[Math.min(count, MAX_COUNT) - 1];

export const registerCounts = (): vscode.Disposable =>
  vscode.window.registerFileDecorationProvider({
    provideFileDecoration: ({ scheme, path }) =>
      scheme === SCHEME ? new vscode.FileDecoration(path) : undefined,
  });
