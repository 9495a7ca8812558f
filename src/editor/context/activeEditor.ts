import * as vscode from "vscode";
import { isInside, realPath } from "../../base/paths";
import { nameWithCell } from "../../context";
import type { EditorView, Thread } from "../../threads";
import { type Chats, isChatTab } from "../chat/chats";
import { linesOf } from "../shared/lines";
import { fileAndCell, uriInTab } from "../shared/paths";
import type { Sessions } from "../shared/sessions";
import { setting } from "../shared/settings";

const MAX_SELECTED_CHARS = 20_000;
const MAX_SELECTIONS = 100;

/** What a tab shows. */
interface Subject {
  uri: vscode.Uri;
  /** The selected one, in a notebook. */
  cell: vscode.Uri | undefined;
  editor: vscode.TextEditor | undefined;
  /** Of the editor's document, when it was last on screen. */
  version: number | undefined;
}

const isSame = (a: vscode.Uri | undefined, b: vscode.Uri) => a?.toString() === b.toString();

/** The tab decides where it can, since the active editor may also be the Output view or a comment's box. */
function activeUri(last: vscode.Uri | undefined): vscode.Uri | undefined {
  const { all: groups, activeTabGroup } = vscode.window.tabGroups;
  const tab = activeTabGroup.activeTab;
  if (!isChatTab(tab)) return tab && (uriInTab(tab) ?? vscode.window.activeTextEditor?.document.uri);
  // The user means the file that they came from, or else one beside the chat.
  const tabs = groups.flatMap((group) => group.tabs);
  if (last && tabs.some((each) => isSame(uriInTab(each), last))) return last;
  return tabs.flatMap((each) => (each.isActive && uriInTab(each)) || [])[0];
}

function nextSubject(last: Subject | undefined): Subject | undefined {
  const uri = activeUri(last?.uri);
  if (!uri) return undefined;
  const { activeTextEditor, visibleTextEditors, activeNotebookEditor: book } = vscode.window;
  const same = last && isSame(last.uri, uri) ? last : undefined;
  const inCell = book && isSame(book.notebook.uri, uri) && !book.selection.isEmpty;
  const cell = inCell ? book.notebook.cellAt(book.selection.start).document.uri : same?.cell;
  const shows = (editor: vscode.TextEditor | undefined) => isSame(editor?.document.uri, cell ?? uri);

  // Of two editors of one file, the one that was used last.
  const visible = visibleTextEditors.filter(shows);
  const editor = [activeTextEditor, visible.find((each) => each === same?.editor), ...visible].find(shows);
  if (editor) return { uri, cell, editor, version: editor.document.version };
  // Behind a chat's tab a selection stands, but does not follow the edits to its file.
  const stands = same && shows(same.editor) && same.editor?.document.version === same.version;
  return stands ? same : { uri, cell, editor: undefined, version: undefined };
}

function selectionsIn({ document, selections }: vscode.TextEditor): EditorView["selections"] {
  const ranges = selections.filter(({ isEmpty }) => !isEmpty).sort((a, b) => a.start.compareTo(b.start));
  const lengthOf = ({ start, end }: vscode.Range) => document.offsetAt(end) - document.offsetAt(start);
  const fits =
    ranges.length <= MAX_SELECTIONS &&
    ranges.reduce((sum, range) => sum + lengthOf(range), 0) <= MAX_SELECTED_CHARS;
  return ranges
    .slice(0, MAX_SELECTIONS)
    .map((range) => ({ lines: linesOf(range), text: fits ? document.getText(range) : undefined }));
}

/** By its name and by where it links to, it is in the thread's folders and none of them excludes it. */
export function maySendUnasked({ all }: Pick<Sessions, "all">, thread: Thread, file: string): boolean {
  const { inFolder } = thread.checkout.copies;
  const folders = thread.status.folders.map(inFolder);
  const own = all.filter(({ folder }) => folders.includes(folder));
  return [file, realPath(file), realPath(thread.checkout.own(file))]
    .map(inFolder)
    .every(
      (each) =>
        folders.some((folder) => isInside(folder, each)) &&
        !own.some(({ checkout }) => checkout.context.isExcluded(each)),
    );
}

/** Tells each thread on screen what the user is looking at, as far as that thread may know. */
export function followActiveEditor(sessions: Sessions, chats: Chats): vscode.Disposable {
  let subject: Subject | undefined;
  let told = new Set<Thread>();

  function viewFor(thread: Thread): EditorView | undefined {
    const { checkout } = thread;
    const folder = checkout.copies.inFolder(checkout.root);
    const place = subject && fileAndCell(subject.cell ?? subject.uri);
    if (!place || !setting("editorContext", folder) || !maySendUnasked(sessions, thread, place.path)) {
      return undefined;
    }
    const selections = subject?.editor ? selectionsIn(subject.editor) : [];
    return { path: place.path, name: nameWithCell(checkout.nameOf(place.path), place.cell), selections };
  }

  function update(): void {
    subject = nextSubject(subject);
    const shown = new Set(chats.all.flatMap(({ thread }) => thread ?? []));
    for (const thread of told) if (!shown.has(thread)) thread.editor.show(undefined);
    for (const thread of shown) thread.editor.show(viewFor(thread));
    told = shown;
  }

  const { window, workspace } = vscode;
  update();
  return vscode.Disposable.from(
    chats.onChange(update),
    window.tabGroups.onDidChangeTabs(update),
    window.tabGroups.onDidChangeTabGroups(update),
    window.onDidChangeActiveTextEditor(update),
    window.onDidChangeVisibleTextEditors(update),
    window.onDidChangeTextEditorSelection(update),
    window.onDidChangeActiveNotebookEditor(update),
    window.onDidChangeNotebookEditorSelection(update),
    workspace.onDidChangeTextDocument(({ document }) => document === subject?.editor?.document && update()),
  );
}
