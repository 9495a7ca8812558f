import * as vscode from "vscode";
import type { Log } from "../../../base/log";
import { isInside } from "../../../base/paths";
import type { Store } from "../../../base/store";
import type { Buffers, EditorListener } from "../../../changes";
import { pathOf, unsavedDocuments, unsavedFiles, unsavedNotebooks } from "../../shared/paths";
import { statsOf } from "./fileTime";
import { MergeRecords } from "./mergeRecords";
import { OpenFile } from "./openFile";
import { reportWrites, type WriteReports } from "./userWrites";
import { WorktreeWatch } from "./worktreeWatch";

type Document = vscode.TextDocument;

const MAX_RECENT_WRITES = 1000;

/** Keeps unsaved edits alive while the files beneath them change. */
export class EditorBuffers implements Buffers, vscode.Disposable {
  private readonly files = new WeakMap<Document, OpenFile>();
  private readonly records: MergeRecords;
  private readonly worktrees = new WorktreeWatch();
  private readonly reports = new Set<WriteReports>();
  /**
   * The files that Codex wrote lately, with their change times. A document that was still opening then must catch
   * up once it is open.
   */
  private recentWrites = new Map<string, number | undefined>();
  private readonly subscriptions = vscode.Disposable.from(
    this.worktrees,
    vscode.workspace.onDidOpenTextDocument((document) => this.add(document, true)),
    vscode.workspace.onDidChangeTextDocument((event) => this.files.get(event.document)?.changed(event)),
    vscode.workspace.onWillSaveTextDocument((event) => {
      const { document, reason } = event;
      // What Codex has written so far is recorded first, so that the save is not taken for its work.
      const recorded = Promise.allSettled([...this.reports].map((each) => each.willSave(document.uri)));
      event.waitUntil(this.files.get(document)?.willSave(reason, recorded) ?? recorded.then(() => undefined));
    }),
    vscode.workspace.onDidSaveTextDocument((document) => this.files.get(document)?.didSave()),
  );

  constructor(
    store: Store | undefined,
    private readonly log: Log,
  ) {
    this.records = new MergeRecords(store);
    for (const document of vscode.workspace.textDocuments) this.add(document, false);
  }

  watch(listener: EditorListener): () => void {
    const reports = reportWrites(listener, this.worktrees.onChange);
    this.reports.add(reports);
    return () => {
      this.reports.delete(reports);
      reports.dispose();
    };
  }

  isUnsaved(path: string): boolean {
    return unsavedFiles().some(([file]) => isInside(path, file));
  }

  isUnsavedNotebook(path: string): boolean {
    return unsavedNotebooks().has(path);
  }

  overlap(path: string, bytes: Buffer): string | undefined {
    const document = unsavedDocuments().get(path);
    return document && this.files.get(document)?.overlap(bytes);
  }

  follow(paths: string[]): void {
    const written = new Set<string | undefined>(paths);
    for (const document of vscode.workspace.textDocuments) {
      if (written.has(pathOf(document))) this.files.get(document)?.follow();
    }
    const times = paths.slice(-MAX_RECENT_WRITES).map((path) => [path, statsOf(path)?.ctimeMs] as const);
    const earlier = [...this.recentWrites].filter(([path]) => !written.has(path));
    this.recentWrites = new Map([...earlier, ...times].slice(-MAX_RECENT_WRITES));
  }

  /** Stores what the next window needs to save the edits that this one leaves unsaved. */
  flush(): Promise<void> {
    return this.records.flush();
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const document of vscode.workspace.textDocuments) this.files.get(document)?.dispose();
  }

  private add(document: Document, justOpened: boolean): void {
    const path = pathOf(document);
    // A change of language opens the same document again.
    if (!path || this.files.has(document)) return;
    const file = new OpenFile(document, justOpened, this.records, this.log);
    this.files.set(document, file);
    const writtenAt = this.recentWrites.get(path);
    if (writtenAt !== undefined && writtenAt === statsOf(path)?.ctimeMs) file.follow();
  }
}
