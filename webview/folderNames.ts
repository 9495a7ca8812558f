export const folderName = (folder: string) => folder.replace(/.*[\\/]/s, "");

/**
 * Paths in the thread's own folder reach the panel as relative ones, and all others in full, as the model needs them.
 * This starts those in its other folders at the folder's name, as the list of changes and VS Code do.
 * `text` is a path, or a sentence with one.
 */
export function withFolderNames(text: string, otherFolders: string[]): string {
  for (const folder of otherFolders) {
    const at = text.indexOf(folder);
    const rest = text.slice(at + folder.length);
    if (at < 0 || !/^ ?$/.test(text.charAt(at - 1)) || !/^([\\/]|\.?$)/.test(rest)) continue;
    return (
      text.slice(0, at) + folderName(folder) + (rest.startsWith("\\") ? rest.replaceAll("\\", "/") : rest)
    );
  }
  return text;
}
