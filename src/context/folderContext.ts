import { realpath } from "node:fs/promises";
import type { Disposable, Event } from "vscode-jsonrpc/node";
import { errorMessage } from "../base/errors";
import { displayPath, isInside } from "../base/paths";
import type { Store } from "../base/store";
import type { ServerRequestAnswers } from "../protocol/serverRequests";
import type { Link } from "../server/server";
import { garbledWarning } from "./decode";
import { appendNote, ensureMemory, shareNote } from "./memory";
import { contentFor, refusalFor } from "./reader";
import { exclusionsOf, rebase } from "./scope";
import { ThreadContext } from "./threadContext";
import { inOwnCopies } from "./tools/ownCopies";
import type { EditorQueries } from "./tools/queries";
import { runEditorTool } from "./tools/run";
import type { SkillInfo, SkillProblem } from "./types";
import { type FolderOptions, Workspace } from "./workspace";

/** Codex refuses a message of more than 1,048,576 characters. */
const MAX_ATTACHMENT_BYTES = 1_000_000;

/** What the threads of one workspace folder share: its files, skills and memory. */
export class FolderContext {
  readonly onSkillProblems: Event<SkillProblem[]>;
  private readonly workspace: Workspace;
  private readonly subscriptions: Disposable[];
  private link: Link | undefined;

  constructor(private readonly options: FolderOptions) {
    const { server } = options;
    this.workspace = new Workspace(options);
    this.onSkillProblems = this.workspace.catalogue.onProblems;
    this.subscriptions = [
      this.workspace.catalogue,
      server.onLink((link) => {
        this.link = link;
        this.refreshSkills();
      }),
      server.onUnlink((link) => {
        if (this.link === link) this.link = undefined;
      }),
      server.onNotification(({ method }) => {
        // An account brings plugins of its own, and their skills.
        if (method !== "skills/changed" && method !== "account/updated") return;
        this.workspace.catalogue.changedInCodex();
        this.refreshSkills();
      }),
    ];
  }

  get skillProblems(): SkillProblem[] {
    return this.workspace.catalogue.problems;
  }

  thread(store: Store): ThreadContext {
    return new ThreadContext(this.workspace, store);
  }

  /** The skills that `$name` can attach. */
  async skills(otherFolders?: string[]): Promise<SkillInfo[]> {
    const skills = await this.workspace.usableSkills(await this.options.server.connect(), otherFolders);
    return skills.map(({ name, description, path }) => ({ name, description, path }));
  }

  /** Brings the skills of a running Codex up to date, and with them `skillProblems`. It never starts Codex. */
  refreshSkills(): void {
    if (!this.link) return;
    this.workspace.usableSkills(this.link).catch((error: unknown) => {
      this.options.log.warn(`Skills could not be read: ${errorMessage(error)}`);
    });
  }

  /** The user's personal memory for this folder, created if need be. */
  memoryFile(): Promise<string> {
    return ensureMemory(this.options.store);
  }

  async remember(note: string): Promise<void> {
    await appendNote(await this.memoryFile(), note, this.options.textCodec);
  }

  /** Moves a note from personal memory to the folder's `MEMORY.md`, and returns that file's path. */
  async share(note: string): Promise<string> {
    const [scope] = await this.workspace.scopes();
    return shareNote(note, await this.memoryFile(), scope, this.options.textCodec);
  }

  /**
   * Whether the path matches `codexThreads.exclude`. Links are not followed here; `readAttachment` checks their
   * targets.
   */
  isExcluded(file: string): boolean {
    return exclusionsOf(this.options.folder, this.options)(file);
  }

  /**
   * Reads a file that the user attached, and a notebook as its cells. `refused` is worded to follow "because",
   * and `warning` is a whole sentence.
   */
  async readAttachment(
    chosen: string,
    otherFolders?: string[],
  ): Promise<{ text: string; unsaved: boolean; warning?: string } | { refused: string }> {
    try {
      const scopes = await this.workspace.scopes(otherFolders);
      const roots = scopes.map(({ root }) => root);
      const { own } = this.options.copies;
      const inWorkspace = (path: string) => roots.some((root) => isInside(root, own(path)));
      const isExcluded = (path: string) => scopes.some((scope) => scope.isExcluded(path));
      const file = rebase(roots, chosen);
      const real = await realpath(file);
      if (inWorkspace(file) && !inWorkspace(real)) {
        return { refused: `it links outside the workspace, to ${real}` };
      }
      if (isExcluded(real) && !isExcluded(file)) {
        return { refused: `it links to ${real}, which matches codexThreads.exclude` };
      }
      const buffer = this.options.unsavedTexts().get(real);
      const saved = await this.workspace.reader.read(real, MAX_ATTACHMENT_BYTES);
      const content = buffer === undefined ? saved : contentFor(real, buffer);
      if ("refused" in content) return { refused: content.refused };
      if (content.text.length > MAX_ATTACHMENT_BYTES) return { refused: "it is too large" };
      const garbled = "garbled" in saved && saved.garbled && content.text.includes("\ufffd");
      return {
        text: content.text,
        unsaved: buffer !== undefined,
        ...(garbled && { warning: garbledWarning(displayPath(this.options.folder, file)) }),
      };
    } catch (error) {
      return { refused: refusalFor(error).refused };
    }
  }

  /** As the editor has it. Undefined if it cannot be read. */
  async textOf(file: string, otherFolders?: string[]): Promise<string | undefined> {
    const read = await this.readAttachment(file, otherFolders);
    return "text" in read ? read.text : undefined;
  }

  /** Answers an `item/tool/call`. It never rejects: the model is told of a failure, and the turn goes on. */
  runEditorTool(
    call: { tool: string; arguments: unknown },
    queries: EditorQueries,
    otherFolders?: string[],
  ): Promise<ServerRequestAnswers["item/tool/call"]> {
    return runEditorTool(call, async () => ({
      queries: inOwnCopies(queries, this.options.copies, (file) => this.textOf(file, otherFolders)),
      scopes: await this.workspace.scopes(otherFolders),
    }));
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }
}
