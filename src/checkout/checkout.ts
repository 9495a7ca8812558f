import type { Copies } from "../base/copies";
import type { Move } from "../base/moves";
import { displayPath } from "../base/paths";
import type { Tasks } from "../base/tasks";
import { type Buffers, FolderChanges } from "../changes";
import { FolderContext, type FolderOptions } from "../context";
import { Git } from "../git/git";
import type { CodexConfig } from "../protocol/config";
import type { Link } from "../server/server";
import { BrokenConfig, Config } from "./config";
import { CommandEnvironment, type EnvironmentOptions } from "./environment/environment";
import type { Worktree } from "./worktree";

interface Options extends Omit<FolderOptions, "folder" | "codexConfig">, EnvironmentOptions {
  root: string;
  moves: Move[];
  buffers: Buffers | undefined;
  isAway: (file: string) => boolean;
  tasks: Tasks;
}

/** For what only a thread with a worktree can do. */
export function requireWorktree(worktree: Worktree | undefined): Worktree {
  if (!worktree) throw new Error("This thread works in the folder itself, and has no worktree.");
  return worktree;
}

/**
 * Where a thread's files are, and all that follows from that place. Which workspace folder the thread belongs to
 * is its session's business. Creating a checkout reads and writes nothing.
 */
export class Checkout {
  /** The real path of Codex's working directory. */
  readonly root: string;
  /** How it came to be there. Codex's record of earlier turns still has the paths from before. */
  readonly moves: Move[];
  readonly copies: Copies;
  readonly git: Git;
  readonly config: Config;
  readonly environment: CommandEnvironment;
  readonly context: FolderContext;
  /** A folder and its worktrees share one. */
  readonly changes: FolderChanges;

  constructor(
    private readonly given: Options,
    /** Undefined for the workspace folder itself. */
    readonly worktree?: Worktree,
    changes?: FolderChanges,
  ) {
    const { root, moves, buffers, isAway, tasks, env, terminal, ...options } = given;
    const { home, store, log, copies } = options;
    this.root = root;
    this.moves = moves;
    this.copies = copies;
    this.git = new Git(root);
    this.config = new Config(root, tasks);
    this.environment = new CommandEnvironment(root, { home, env, terminal, copies });
    this.context = new FolderContext({
      ...options,
      folder: root,
      codexConfig: {
        read: (link, forMessage) => this.readConfig(link, forMessage),
        files: this.config.files,
        known: () => this.config.values ?? {},
      },
    });
    this.changes = changes ?? new FolderChanges({ folder: root, store, log, buffers, isAway });
  }

  /** False while a worktree is being made, and after it has been removed. */
  get isPresent(): boolean {
    return this.worktree?.isPresent ?? true;
  }

  /** The checkout of one of this folder's worktrees. It has the folder's memory and settings. */
  in(worktree: Worktree): Checkout {
    const { root } = worktree.site;
    return new Checkout({ ...this.given, root, copies: this.copies.from(root) }, worktree, this.changes);
  }

  /** How this checkout's threads name a file, whichever checkout it is in. */
  nameOf(file: string): string {
    return displayPath(this.root, this.own(file));
  }

  /** This checkout's copy of a file of the folder or of any of its worktrees. */
  own(file: string): string {
    return this.copies.own(file);
  }

  async dispose(): Promise<void> {
    this.context.dispose();
    if (!this.worktree) await this.changes.dispose();
  }

  /** The context can be inspected under a broken config. It is loading the thread that fails. */
  private async readConfig(
    { connection, attached }: Link,
    forMessage: boolean,
  ): Promise<Partial<CodexConfig>> {
    try {
      // A server of the user's own may see other files than we do.
      const reuse = forMessage && !attached;
      return (await (reuse ? this.config.readForMessage(connection) : this.config.read(connection))).config;
    } catch (error) {
      if (error instanceof BrokenConfig) return this.config.values ?? {};
      throw error;
    }
  }
}
