// Opens the demo's README and the chat. The setting `workbench.startupEditor` would not do: a reload skips it, and
// its preview comes back only from state that a browser may not have stored yet. This preview needs just the path.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The editor offers its API in no other way.
const { commands, Uri, window, workspace } = require("vscode");

const PREVIEW = "vscode.markdown.preview.editor";

exports.activate = async () => {
  const folder = workspace.workspaceFolders?.[0];
  if (!folder) return;
  const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
  if (!tabs.some(({ input }) => input?.viewType === PREVIEW)) {
    const readme = Uri.joinPath(folder.uri, "README.md");
    await commands.executeCommand("vscode.openWith", readme, PREVIEW, { preview: false });
  }
  await commands.executeCommand("codexThreads.openChat");
};
