import { type FSWatcher, watch } from "node:fs";
import * as vscode from "vscode";
import {
  type FolderChanges,
  type Hunk,
  locateHunks,
  type Mark,
  type MarkedText,
  type Marks,
} from "../../../changes";
import type { Worktree } from "../../../checkout/worktree";
import { pathOf, worktreeAt } from "../../shared/paths";
import { setting } from "../../shared/settings";

export interface MarkedFile {
  marks: Marks;
  mark: Mark;
  worktree: Worktree | undefined;
}

/** The unreviewed files of all folders and their worktrees, and their hunks in the documents that show them. */
export class MarkedFiles implements vscode.Disposable {
  /** In the order of their paths. None while marks are switched off. */
  all: MarkedFile[] = [];
  private byPath = new Map<string, MarkedFile>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly texts = new WeakMap<
    vscode.TextDocument,
    { key: string; text: Promise<MarkedText | undefined> }
  >();
  private readonly gitWatchers = new Map<string, FSWatcher>();
  private reloadTimer: NodeJS.Timeout | undefined;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("codexThreads.reviewMarks")) this.update();
    }),
  );

  constructor(private readonly folders: Set<FolderChanges>) {}

  get isEmpty(): boolean {
    return this.all.length === 0;
  }

  at(path: string | undefined): MarkedFile | undefined {
    return path ? this.byPath.get(path) : undefined;
  }

  /** Those in the same worktree as a file. For any other file, and for none, those in the window's folders. */
  beside(path: string | undefined): MarkedFile[] {
    const worktree = path ? worktreeAt(path) : undefined;
    return this.all.filter((file) => file.worktree === worktree);
  }

  of(document: vscode.TextDocument): MarkedFile | undefined {
    return this.at(pathOf(document));
  }

  async hunksOf(document: vscode.TextDocument): Promise<Hunk[]> {
    const file = this.of(document);
    if (!file) return [];
    const key = [file.mark.before, file.mark.after, document.encoding].join();
    if (this.texts.get(document)?.key !== key) {
      const decode = (bytes: Buffer) => vscode.workspace.decode(bytes, { encoding: document.encoding });
      const text = file.marks.text(file.mark, decode).catch(() => undefined);
      this.texts.set(document, { key, text });
    }
    const text = await this.texts.get(document)?.text;
    return text ? locateHunks(text, document.getText()) : [];
  }

  update(): void {
    const folders = [...this.folders].map(({ marks }) => marks);
    this.all = (setting("reviewMarks") ? folders : [])
      .flatMap((marks) => marks.files.map((mark) => ({ marks, mark, worktree: worktreeAt(mark.path) })))
      .sort((a, b) => (a.mark.path < b.mark.path ? -1 : Number(a.mark.path > b.mark.path)));
    this.byPath = new Map(this.all.map((file) => [file.mark.path, file]));
    this.watchForCommits(new Set(folders.flatMap(({ gitDirs }) => gitDirs)));
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.reloadTimer);
    this.watchForCommits(new Set());
    this.subscriptions.dispose();
  }

  /**
   * Watches each Git directory itself, since every commit creates `HEAD.lock` there, wherever its ref is
   * kept.
   */
  private watchForCommits(gitDirs: Set<string>): void {
    for (const [dir, watcher] of this.gitWatchers) {
      if (gitDirs.delete(dir)) continue;
      watcher.close();
      this.gitWatchers.delete(dir);
    }
    for (const dir of gitDirs) {
      try {
        const watcher = watch(dir, () => this.reloadSoon());
        this.gitWatchers.set(
          dir,
          watcher.on("error", () => watcher.close()),
        );
      } catch {
        // The repository is gone, or the system is out of watchers. The next turn or reload checks again.
      }
    }
  }

  private reloadSoon(): void {
    clearTimeout(this.reloadTimer);
    this.reloadTimer = setTimeout(() => this.folders.forEach(({ marks }) => void marks.load()), 200);
  }
}
