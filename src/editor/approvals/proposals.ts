import path from "node:path";
import * as vscode from "vscode";
import { plural } from "../../messages/words";
import type { FileUpdate } from "../../protocol/items";
import { changedLines, proposedSides, type Thread } from "../../threads";
import type { Chats } from "../chat/chats";
import { shortTitle } from "../chat/title";
import { iconless } from "../shared/dialogs";
import { uriOf } from "../shared/paths";
import { schemes } from "../shared/schemes";
import type { Sessions } from "../shared/sessions";
import { editorCodec } from "../shared/textCodec";
import { openRequests } from "./openRequests";

const SCHEME = schemes.proposal;

interface Proposal {
  thread: Thread;
  cardId: string;
  update: FileUpdate;
  file: vscode.Uri;
}

const sideUri = ({ cardId, file }: Proposal, side: "before" | "after") =>
  vscode.Uri.from({ scheme: SCHEME, path: file.path, query: cardId, fragment: side });

/** Shows the file changes that wait for approval in the editor: as a diff, and as a prompt at the lines. */
export class Proposals implements vscode.Disposable {
  private current: Proposal[] = [];
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.modifiedForeground"),
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly sessions: Sessions,
    private readonly chats: Chats,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.highlight,
      chats.onChange(() => this.follow()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => this.content(uri),
      }),
      vscode.languages.registerCodeLensProvider(
        { scheme: "file" },
        { onDidChangeCodeLenses: this.lensesChanged.event, provideCodeLenses: ({ uri }) => this.lenses(uri) },
      ),
    );
  }

  cardIdOf(uri: vscode.Uri | undefined): string | undefined {
    return uri?.scheme === SCHEME ? uri.query : undefined;
  }

  showsDiff(cardId: string): boolean {
    return vscode.window.tabGroups.all.some(
      ({ activeTab }) =>
        activeTab?.input instanceof vscode.TabInputTextDiff &&
        this.cardIdOf(activeTab.input.modified) === cardId,
    );
  }

  showsPrompt(cardId: string): boolean {
    return vscode.window.visibleTextEditors.some(({ document, visibleRanges }) =>
      this.touching(document.uri).some(
        ({ proposal, range }) =>
          proposal.cardId === cardId && visibleRanges.some((visible) => visible.intersection(range)),
      ),
    );
  }

  async open(cardId: string, file?: string, options?: vscode.TextDocumentShowOptions): Promise<void> {
    const proposal = this.current.find(
      (each) => each.cardId === cardId && (!file || each.update.path === file),
    );
    if (!proposal) return;
    const all = this.current.filter((each) => each.cardId === cardId);
    const place = all.length > 1 ? `, ${all.indexOf(proposal) + 1} of ${all.length}` : "";
    const what = proposal.update.kind.type === "delete" ? "deletion proposed" : "proposed";
    const title = `${path.basename(proposal.update.path)} (${what} in “${shortTitle(proposal.thread)}”${place})`;
    await vscode.commands.executeCommand(
      "vscode.diff",
      sideUri(proposal, "before"),
      sideUri(proposal, "after"),
      title,
      options,
    );
    this.closeAnswered();
  }

  /** Opens the proposal that a CodeLens names in `uri`. From the palette there is none, and the first one opens. */
  async openFrom(uri: unknown): Promise<void> {
    const proposal = uri instanceof vscode.Uri ? this.at(uri) : this.current[0];
    if (proposal) await this.open(proposal.cardId, proposal.update.path);
  }

  /** Opens the next file of the patch whose diff is in front, and after the last file the first. */
  async openNext(): Promise<void> {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const shown = input instanceof vscode.TabInputTextDiff ? this.at(input.modified) : undefined;
    if (!shown) return this.openFrom(undefined);
    const all = this.current.filter(({ cardId }) => cardId === shown.cardId);
    await this.open(shown.cardId, all[all.indexOf(shown) + 1]?.update.path);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private at(uri: vscode.Uri): Proposal | undefined {
    return this.current.find(({ cardId, file }) => cardId === uri.query && file.path === uri.path);
  }

  private follow(): void {
    const before = new Set(this.current.map(({ cardId }) => cardId));
    const requests = openRequests(this.sessions).filter(({ card }) => card.files.length);
    const fresh = requests.filter(({ card }) => !before.has(card.id));
    if (!fresh.length && requests.length === before.size) return;

    this.current = requests.flatMap(({ thread, card }) =>
      thread
        .proposal(card.id)
        .map((update) => ({ thread, cardId: card.id, update, file: uriOf(update.path) })),
    );
    this.lensesChanged.fire();
    this.decorate();
    this.closeAnswered();

    // Only while the user is in the chat: otherwise it would replace the editor that they are typing in.
    const { sideBar } = this.chats;
    const watched = sideBar.focused && fresh.find(({ thread }) => thread === sideBar.thread);
    if (watched) void this.open(watched.card.id, undefined, { preserveFocus: true });
  }

  private closeAnswered(): void {
    const stale = vscode.window.tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter(
        ({ input }) =>
          input instanceof vscode.TabInputTextDiff &&
          this.cardIdOf(input.modified) &&
          !this.at(input.modified),
      );
    if (stale.length) void vscode.window.tabGroups.close(stale, true);
  }

  private async content(uri: vscode.Uri): Promise<string> {
    const proposal = this.at(uri);
    return proposal
      ? (await proposedSides(proposal.update, editorCodec))[uri.fragment === "before" ? "before" : "after"]
      : "";
  }

  private touching(uri: vscode.Uri): { proposal: Proposal; range: vscode.Range }[] {
    return this.current
      .filter(({ file }) => file.toString() === uri.toString())
      .flatMap((proposal) =>
        changedLines(proposal.update).map(([first, last]) => ({
          proposal,
          range: new vscode.Range(first, 0, last, 0),
        })),
      );
  }

  private lenses(uri: vscode.Uri): vscode.CodeLens[] {
    return this.touching(uri).flatMap(({ proposal, range }) => {
      const others = this.current.filter(({ cardId }) => cardId === proposal.cardId).length - 1;
      const where = others ? `here and in ${plural(others, "more file")}` : "here";
      // Two threads may propose changes to the same lines.
      const rivals = this.current.some(({ thread }) => thread !== proposal.thread);
      const who = rivals ? `“${iconless(shortTitle(proposal.thread))}”` : "Codex";
      const prompts = [
        [`${who} proposes a change ${where}`, "showProposal"],
        ["Approve", "approve"],
        ["Decline", "decline"],
      ] as const;
      const args = [sideUri(proposal, "after")];
      return prompts.map(
        ([title, name]) =>
          new vscode.CodeLens(range, { title, command: `codexThreads.${name}`, arguments: args }),
      );
    });
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(
        this.highlight,
        this.touching(editor.document.uri).map(({ range }) => range),
      );
    }
  }
}
