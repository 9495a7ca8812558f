import * as vscode from "vscode";

/** Serves a scheme as a file system. VS Code restores a tab of one after a reload, but drops a text provider's. */
export function registerReadOnlyFiles(
  scheme: string,
  readFile: (uri: vscode.Uri) => Promise<Uint8Array>,
  onDidChange?: vscode.Event<vscode.Uri[]>,
): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  // VS Code reads a file again only if its time or size is new.
  let mtime = 0;
  const refuse = (uri: vscode.Uri) => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changed.event,
    watch: () => vscode.Disposable.from(),
    stat: async (uri) => ({
      type: vscode.FileType.File,
      ctime: 0,
      mtime,
      size: (await readFile(uri)).length,
    }),
    readFile,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const subscription = onDidChange?.((uris) => {
    mtime++;
    changed.fire(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
  });
  return vscode.Disposable.from(
    changed,
    ...(subscription ? [subscription] : []),
    vscode.workspace.registerFileSystemProvider(scheme, provider, {
      isReadonly: true,
      isCaseSensitive: true,
    }),
  );
}
