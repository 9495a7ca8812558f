import { existsSync } from "node:fs";
import * as vscode from "vscode";
import * as z from "zod";
import { realPath } from "../../../base/paths";
import type { Hunk, Mark } from "../../../changes";
import { plural } from "../../../messages/words";
import { confirm, shortList } from "../../shared/dialogs";
import { isSecondClick } from "../../shared/doubleClicks";
import { rangeOf } from "../../shared/lines";
import { nameOf, uriOf } from "../../shared/paths";
import { carryOut } from "../undoDialogs";
import { type Cursor, hunkAt, readCursor } from "./cursor";
import type { MarkedFile, MarkedFiles } from "./files";
import type { OldLines } from "./oldLines";
import { editorShows, say, type Tour } from "./tour";

/** False if the user backed out, or it could not be done. */
type Verdict = (file: MarkedFile, hunk: Hunk | undefined) => Promise<boolean>;

/** After the file's URI, a CodeLens passes its hunk's key and the file's version, and the peek its changes and which it shows. */
const fromLens = z.tuple([z.tuple([z.number(), z.number()]), z.string().nullable()]);
const fromPeek = z.tuple([z.array(z.object({ modifiedStartLineNumber: z.number() })), z.number()]);
/** What a row of the Source Control view passes. */
const fromRow = z.object({ resourceUri: z.custom<vscode.Uri>((value) => value instanceof vscode.Uri) });

export function registerMarkCommands(files: MarkedFiles, tour: Tour, oldLines: OldLines): vscode.Disposable {
  /** The position of the hunk that a command is for, or -1. */
  function hunkMeant({ hunks, index }: Cursor, { mark }: MarkedFile, args: unknown[]): number {
    const [key, version] = fromLens.safeParse(args).data ?? [];
    if (key) return version === mark.after ? hunks.findIndex((hunk) => hunk.key.join() === key.join()) : -1;
    const [changes, shown = 0] = fromPeek.safeParse(args).data ?? [];
    const line = changes?.[shown]?.modifiedStartLineNumber;
    return line === undefined ? index : hunkAt(hunks, Math.max(0, line - 1));
  }

  /** A button is for its own editor's file, which a click has made the active one. */
  async function cursorFor(uri: unknown): Promise<Cursor | undefined> {
    const cursor = await readCursor(files);
    if (!(uri instanceof vscode.Uri) || uri.scheme !== "file" || cursor?.path === realPath(uri.fsPath)) {
      return cursor;
    }
    await vscode.window.showTextDocument(uri);
    return readCursor(files);
  }

  async function settle(verdict: Verdict, cursor: Cursor, file: MarkedFile, index: number, hunk?: Hunk) {
    const document = cursor.editor?.document;
    const version = document?.version;
    await oldLines.hide();
    if (!(await verdict(file, hunk))) return;
    // The next hunk's lines are known only once the editor has read what Undo wrote.
    if (verdict === undoOne && hunk && files.at(cursor.path)) {
      await editorShows(() => document?.version !== version);
    }
    await tour.moveOn(cursor, file.mark, index);
  }

  /** Away from a change it goes to one, and never acts on what the user has not been shown. */
  const onHunk =
    (verdict: Verdict) =>
    async (uri?: unknown, ...args: unknown[]) => {
      const cursor = await cursorFor(uri);
      const file = cursor && files.at(cursor.path);
      const index = file ? hunkMeant(cursor, file, args) : -1;
      const isWhole = !!cursor?.diff && cursor.hunks.length === 0;
      if (file && (index >= 0 || isWhole)) await settle(verdict, cursor, file, index, cursor.hunks[index]);
      else if (Array.isArray(args[0])) say("There is no unreviewed change by Codex here.");
      else await tour.step(1);
    };

  const onFile = (verdict: Verdict) => async (argument?: unknown) => {
    const row = fromRow.safeParse(argument).data?.resourceUri;
    const cursor = row ? undefined : await cursorFor(argument);
    const file = files.at(row ? realPath(row.fsPath) : cursor?.path);
    if (!file) say("There is no unreviewed change in this file.");
    else if (cursor) await settle(verdict, cursor, file, -1);
    else await verdict(file, undefined);
  };

  const move = (direction: 1 | -1) => async () => {
    await oldLines.hide();
    await tour.step(direction);
  };

  const commands: Record<string, (...args: unknown[]) => Promise<unknown>> = {
    keepHunk: onHunk(keepOne),
    undoHunk: onHunk(undoOne),
    keepFile: onFile(keepOne),
    undoFile: onFile(undoOne),
    nextHunk: move(1),
    previousHunk: move(-1),
    async showOldLines(uri, ...args) {
      const cursor = await cursorFor(uri);
      const file = cursor && files.at(cursor.path);
      const hunk = file && cursor.hunks[hunkMeant(cursor, file, args)];
      if (!hunk || !cursor.editor) return say("There is no unreviewed change here.");
      if (cursor.diff) return say("The old lines are in this diff.");
      const { start } = rangeOf(cursor.editor.document, hunk.lines);
      const selection = new vscode.Range(start, start);
      await oldLines.show(await vscode.window.showTextDocument(cursor.editor.document, { selection }));
    },
    reviewFile: (uri) =>
      tour.begin([uri instanceof vscode.Uri && files.at(realPath(uri.fsPath))].filter((each) => !!each)),
    async openFile(uri) {
      const cursor = await readCursor(files);
      const file =
        cursor?.path ??
        (uri instanceof vscode.Uri ? uri.fsPath : vscode.window.activeTextEditor?.document.uri.fsPath);
      if (!file || !existsSync(file)) return say("That file is no longer there.");
      await vscode.commands.executeCommand("vscode.open", uriOf(file), {
        selection: cursor?.editor?.selection,
      });
    },
    async keepAll() {
      for (const [marks, ofFolder] of byFolder(files.all)) await marks.keep(ofFolder);
    },
    async undoAll() {
      for (const [marks] of byFolder(files.all)) await marks.dropReverted();
      const chosen = files.all;
      if (chosen.length === 0) return say("There are no unreviewed changes.");
      if (!(await mayUndo(chosen.map(({ mark }) => mark)))) return;
      for (const [marks, ofFolder] of byFolder(chosen)) {
        await carryOut("Undo", (options) => marks.undo(ofFolder, undefined, options));
      }
    },
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`codexThreads.${name}`, async (...args: unknown[]) => {
        const clicked = fromRow.safeParse(args[0]).data?.resourceUri ?? args[0];
        if (!/^(keep|undo)/.test(name) || !isSecondClick(clicked)) await tour.inTurn(() => run(...args));
      }),
    ),
  );
}

const byFolder = (chosen: MarkedFile[]) =>
  [...new Set(chosen.map(({ marks }) => marks))].map(
    (marks) => [marks, chosen.filter((file) => file.marks === marks).map(({ mark }) => mark)] as const,
  );

const keepOne: Verdict = ({ marks, mark }, hunk) => marks.keep([mark], hunk).then(() => true);

const undoOne: Verdict = async ({ marks, mark }, hunk) =>
  ((!!hunk && mark.before !== null) || (await mayUndo([mark]))) &&
  carryOut("Undo", (options) => marks.undo([mark], hunk, options));

const fateOf = ({ before, movedFrom }: Mark) =>
  movedFrom ? ` (back to ${nameOf(movedFrom)})` : before ? "" : " (will be deleted)";

/** Asks first, unless VS Code's own Undo could reverse this, which it can only for edits to one file. */
async function mayUndo(marks: Mark[]): Promise<boolean> {
  if (marks.length === 1 && !marks.some(fateOf)) return true;
  const detail = shortList(marks.map((mark) => nameOf(mark.path) + fateOf(mark)));
  return confirm(`Undo the unreviewed changes in ${plural(marks.length, "file")}?`, detail, "Undo");
}
