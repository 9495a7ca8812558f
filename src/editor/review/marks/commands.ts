import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { realPath } from "../../../base/paths";
import { CLICK, isSecondClick } from "../../shared/doubleClicks";
import { rangeOf } from "../../shared/lines";
import { uriOf } from "../../shared/paths";
import { type Caller, callerOf } from "./callers";
import { type Cursor, hunkAt, isOnScreen, readCursor } from "./cursor";
import type { MarkedFile, MarkedFiles } from "./files";
import type { OldLines } from "./oldLines";
import { editorShows, type Steps } from "./steps";
import { say, type Tour } from "./tour";
import { byFolder, verdicts } from "./verdicts";

type Verdict = keyof typeof verdicts;
type Commands = Record<string, (caller: Caller) => Promise<unknown>>;

interface Needs {
  files: MarkedFiles;
  steps: Steps;
  tour: Tour;
  oldLines: OldLines;
}

/** The position of the hunk that a command is for, or -1. */
function hunkMeant({ hunks, index }: Cursor, { mark }: MarkedFile, caller: Caller): number {
  if (caller.from === "peek") return hunkAt(hunks, caller.line);
  if (caller.from !== "lens") return index;
  return caller.version === mark.after ? hunks.findIndex(({ key }) => key.join() === caller.key.join()) : -1;
}

export function registerMarkCommands({ files, steps, tour, oldLines }: Needs): vscode.Disposable {
  const asking = () => steps.dropWaiting();
  const filesAt = (uris: vscode.Uri[]) => uris.flatMap(({ fsPath }) => files.at(realPath(fsPath)) ?? []);

  /** A button is for its own editor's file, which the click has usually made the active one. */
  async function cursorFor(caller: Caller): Promise<Cursor | undefined> {
    const cursor = await readCursor(files);
    if (!("uri" in caller) || caller.uri.scheme !== "file" || cursor?.path === realPath(caller.uri.fsPath)) {
      return cursor;
    }
    await vscode.window.showTextDocument(caller.uri);
    return readCursor(files);
  }

  /** With an `index` of -1, the whole file. */
  async function settle(verdict: Verdict, cursor: Cursor, file: MarkedFile, index: number): Promise<void> {
    const [document, hunk] = [cursor.editor?.document, cursor.hunks[index]];
    const version = document?.version;
    await oldLines.hide();
    if (!(await verdicts[verdict]([file], hunk, asking))) return;
    // The next hunk's lines are known only once the editor has read what Undo wrote.
    if (verdict === "undo" && hunk && files.at(cursor.path)) {
      await editorShows(() => document?.version !== version);
    }
    await tour.moveOn(cursor, file.mark, index);
  }

  /** It never acts on what the user is not looking at, and goes to a change instead. */
  async function onHunk(verdict: Verdict, caller: Caller): Promise<void> {
    const cursor = await cursorFor(caller);
    const file = cursor && files.at(cursor.path);
    if (file && cursor.diff && cursor.hunks.length === 0) return settle(verdict, cursor, file, -1);
    const index = file ? hunkMeant(cursor, file, caller) : -1;
    const hunk = cursor?.hunks[index];
    const isPointedAt = caller.from === "lens" || caller.from === "peek";
    if (file && hunk && (isPointedAt || isOnScreen(cursor.editor, hunk))) {
      return settle(verdict, cursor, file, index);
    }
    if (isPointedAt) return say("There is no unreviewed change by Codex here.");
    await tour.look(cursor);
    if (files.beside(cursor?.path).length > 0) say(`Once more to ${verdict} this change.`);
  }

  async function onFile(verdict: Verdict, caller: Caller): Promise<unknown> {
    if (caller.from === "sourceControl") return verdicts[verdict](filesAt(caller.uris), undefined, asking);
    const cursor = await cursorFor(caller);
    const file = cursor && files.at(cursor.path);
    return file ? settle(verdict, cursor, file, -1) : say("There is no unreviewed change in this file.");
  }

  /** In a worktree's file it is for that worktree, and anywhere else for the window's folders. */
  async function onAll(verdict: Verdict): Promise<unknown> {
    const here = (await readCursor(files))?.path;
    if (verdict === "undo") {
      for (const [marks, ofFolder] of byFolder(files.beside(here))) await marks.dropReverted(ofFolder);
    }
    const all = files.beside(here);
    if (all.length > 0) return verdicts[verdict](all, undefined, asking);
    return say(
      files.isEmpty ? "There are no unreviewed changes." : "The unreviewed changes are in another checkout.",
    );
  }

  const settling: Commands = {
    keepHunk: (caller) => onHunk("keep", caller),
    undoHunk: (caller) => onHunk("undo", caller),
    keepFile: (caller) => onFile("keep", caller),
    undoFile: (caller) => onFile("undo", caller),
    keepAll: () => onAll("keep"),
    undoAll: () => onAll("undo"),
  };

  const moving: Commands = {
    nextHunk: () => oldLines.hide().then(() => tour.step(1)),
    previousHunk: () => oldLines.hide().then(() => tour.step(-1)),
    reviewFile: (caller) => tour.begin(filesAt("uri" in caller ? [caller.uri] : [])),
    async showOldLines(caller) {
      const cursor = await cursorFor(caller);
      const file = cursor && files.at(cursor.path);
      const hunk = file && cursor.hunks[hunkMeant(cursor, file, caller)];
      if (!hunk || !cursor.editor) return say("There is no unreviewed change here.");
      if (cursor.diff) return say("The old lines are in this diff.");
      const { start } = rangeOf(cursor.editor.document, hunk.lines);
      const selection = new vscode.Range(start, start);
      await oldLines.show(await vscode.window.showTextDocument(cursor.editor.document, { selection }));
    },
    async openFile(caller) {
      const cursor = await readCursor(files);
      const shown = "uri" in caller ? caller.uri : vscode.window.activeTextEditor?.document.uri;
      const file = cursor?.path ?? shown?.fsPath;
      if (!file || !existsSync(file)) return say("That file is no longer there.");
      await vscode.commands.executeCommand("vscode.open", uriOf(file), {
        selection: cursor?.editor?.selection,
      });
    },
  };

  /** A held key would pile up commands that go on after it is let go. */
  const isUnmeant = ({ from }: Caller) =>
    from === "stroke" ? steps.isBusy : from !== "keyboard" && isSecondClick(CLICK);
  return vscode.Disposable.from(
    ...Object.entries({ ...settling, ...moving }).map(([name, run]) =>
      vscode.commands.registerCommand(`codexThreads.${name}`, async (...args: unknown[]) => {
        const caller = callerOf(args);
        if (name in moving || !isUnmeant(caller)) await steps.run(() => run(caller));
      }),
    ),
  );
}
