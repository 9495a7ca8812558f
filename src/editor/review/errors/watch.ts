import { existsSync, lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { Comparison, FolderChanges } from "../../../changes";
import type { Worktree } from "../../../checkout/worktree";
import { isNotebook } from "../../../context";
import type { Thread } from "../../../threads";
import { cellAt } from "../../shared/notebooks";
import { fileAndCell, isInWorkspace, unsavedFiles, uriOf, worktreeAt } from "../../shared/paths";
import { Blame, type Fault, type Interference, type Report } from "./blame";
import { documentsOf, hasTab, Reports, textIn } from "./reports";

const MAX_TURNS = 20;
/** For each turn: how many files are followed, and how many are opened or asked about for the purpose. */
const MAX_FILES = 50;
const MAX_OPENED = 20;
const NOT_CODE = /\.(csv|lock|log|map|md|svg|tsv|txt)$/i;

export type TurnFault = Fault & { path: string };

interface Turn {
  /** What happens in another checkout cannot have caused its errors. */
  worktree: Worktree | undefined;
  atStart: Map<string, Report>;
  ended: boolean;
  interference: Interference;
  files: Map<string, Blame>;
}

const isOrdinaryFile = (file: string) => lstatSync(file, { throwIfNoEntry: false })?.isFile();
const hasErrors = ({ files }: Turn) => [...files.values()].some(({ standing }) => standing.length > 0);

/** Follows the errors that this window's turns have left in the files that they changed. */
export class ErrorWatch implements vscode.Disposable {
  private readonly turns = new Map<string, Turn>();
  private readonly reports = new Reports();
  /** The latest look at each file that waits for an answer. An earlier one's answer is out of date. */
  private readonly looks = new Map<string, symbol>();
  private readonly subscriptions = vscode.Disposable.from(
    this.reports,
    this.reports.onReport((uri) => this.reported(uri)),
    vscode.workspace.onDidChangeTextDocument((event) => this.edited(event)),
    // An error can be fixed in another file, and of a file without a tab nobody would say so.
    vscode.workspace.onDidSaveTextDocument(() => this.lookAgain()),
    vscode.workspace.onDidDeleteFiles(() => this.lookAgain()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && this.lookAgain()),
  );

  constructor(private readonly needs: { isExcluded: (file: string) => boolean; changed: () => void }) {}

  faultsOf(turnId: string): TurnFault[] {
    return [...(this.turns.get(turnId)?.files ?? [])].flatMap(([path, { standing }]) =>
      standing.length > 0 && !this.needs.isExcluded(path)
        ? standing.map((fault) => ({ ...fault, path }))
        : [],
    );
  }

  /** It lasts as long as the thread is open. What is known of its turns lasts longer. */
  follow(thread: Thread): void {
    const { worktree } = thread.checkout;
    let summary = thread.changes.summary();
    thread.onChange(() => {
      if (summary === thread.changes.summary()) return;
      summary = thread.changes.summary();
      this.lookAgain();
    });
    thread.onEvent((event) => {
      const turn = "turnId" in event ? this.turns.get(event.turnId) : undefined;
      if (event.type === "turnStarted" && !turn) this.begin(event.turnId, worktree);
      else if (event.type === "toolStarted") this.interfere(worktree, turn);
      else if (event.type === "turnEnded" && turn) turn.ended = event.status !== "disconnected";
      return event.type === "filesChanged" && turn ? this.end(thread, event.turnId, turn) : undefined;
    });
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private begin(turnId: string, worktree: Worktree | undefined): void {
    const { reports, turns } = this;
    const atStart = new Map(
      [...reports.files]
        .filter((file) => worktreeAt(file) === worktree)
        .map((file) => [file, reports.published(file)]),
    );
    const tabsFirst = [...atStart].sort(([, a], [, b]) => b.exposure - a.exposure);
    for (const [file] of tabsFirst.slice(0, MAX_OPENED)) {
      // Any other report would be of a later moment.
      void reports.fromTypeScript(file).then((report) => report && atStart.set(file, report));
    }
    if (turns.size >= MAX_TURNS) {
      const [oldest = ""] = turns.keys();
      const [spare] = [...turns].find(([, turn]) => turn.ended && !hasErrors(turn)) ?? [];
      turns.delete(spare ?? oldest);
    }
    turns.set(turnId, { worktree, atStart, ended: false, interference: "none", files: new Map() });
  }

  private async end({ changes, checkout }: Thread, turnId: string, turn: Turn): Promise<void> {
    const isOpen = ({ path }: { path: string }) => Number(turn.atStart.has(path));
    const isCode = ({ path }: { path: string }) => Number(!NOT_CODE.test(path));
    const changed = (await changes.comparisons({ turn: turnId }))
      .filter(({ path, right }) => right && isInWorkspace(path) && !this.needs.isExcluded(path))
      .sort((a, b) => isOpen(b) - isOpen(a) || isCode(b) - isCode(a))
      .slice(0, MAX_FILES);
    await Promise.allSettled(
      changed.map(async (comparison, index) => {
        const { path, leftPath = path } = comparison;
        const texts = await this.textsOf(comparison, checkout.changes);
        if (!texts) return;
        if (index < MAX_OPENED && isCode(comparison)) await open(path);
        // TypeScript answers in order, so after this it has also said what the file was like at the start.
        await this.reports.fromTypeScript(path);
        turn.files.set(path, new Blame(texts, turn.atStart.get(leftPath)));
        await this.look(path);
      }),
    );
    turn.atStart.clear();
  }

  private async textsOf({ path, left, right }: Comparison, copies: Pick<FolderChanges, "read">) {
    if (!isOrdinaryFile(path)) return undefined;
    const stored = async (hash?: string) => (hash ? textIn(path, await copies.read(hash)) : "");
    const isUnsaved = unsavedFiles().some(([file]) => file === path);
    const [before, after, atEnd] = await Promise.all([
      stored(left),
      stored(right),
      isUnsaved ? this.reports.published(path).text : readFile(path).then((bytes) => textIn(path, bytes)),
    ]);
    return before === undefined || after === undefined ? undefined : { before, after, atEnd };
  }

  private interfere(worktree: Worktree | undefined, except?: Turn): void {
    for (const turn of this.turns.values()) {
      if (turn !== except && turn.worktree === worktree) {
        turn.interference = turn.ended ? "afterTurn" : "duringTurn";
      }
    }
  }

  private edited({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const file = this.turns.size > 0 ? fileAndCell(document.uri)?.path : undefined;
    if (!file || !isInWorkspace(file)) return;
    // A document that stays clean has been read from disk again.
    if (document.isDirty || cellAt(document.uri)) this.interfere(worktreeAt(file));
    else if (contentChanges.length > 0 && this.isFollowed(file)) void this.look(file);
  }

  private reported(uri: vscode.Uri): void {
    const file = this.turns.size > 0 ? fileAndCell(uri)?.path : undefined;
    if (!file || !this.isFollowed(file)) return;
    if (hasTab(file)) this.take(file, this.reports.published(file));
    else void this.look(file);
  }

  private lookAgain(): void {
    const files = [...this.turns.keys()].flatMap((id) => this.faultsOf(id).map(({ path }) => path));
    for (const file of [...new Set(files)].slice(-MAX_OPENED)) void open(file).then(() => this.look(file));
  }

  private async look(file: string): Promise<void> {
    const mine = Symbol();
    this.looks.set(file, mine);
    const report = await this.reports.latest(file);
    if (this.looks.get(file) === mine) this.take(file, report);
  }

  private take(file: string, report: Report): void {
    this.looks.delete(file);
    const deleted: Report = { text: undefined, faults: [], current: true, exposure: 2 };
    for (const { files, interference } of this.turns.values()) {
      files.get(file)?.take(existsSync(file) ? report : deleted, interference);
    }
    this.needs.changed();
  }

  private isFollowed(file: string): boolean {
    return [...this.turns.values()].some(({ files }) => files.has(file));
  }
}

/** Without a tab. Most language servers check a file from then on, until the editor closes it a few minutes later. */
async function open(file: string): Promise<void> {
  if (isNotebook(file) || documentsOf(file).length > 0) return;
  await vscode.workspace.openTextDocument(uriOf(file)).then(undefined, () => undefined);
}
