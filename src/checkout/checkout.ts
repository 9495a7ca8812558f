import type { Move } from "../base/moves";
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
  tasks: Tasks;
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
    const { root, moves, buffers, tasks, env, terminal, ...options } = given;
    this.root = root;
    this.moves = moves;
    this.git = new Git(root);
    this.config = new Config(root, tasks);
    this.environment = new CommandEnvironment(root, { home: options.home, env, terminal });
    this.context = new FolderContext({
      ...options,
      folder: root,
      codexConfig: {
        read: (link, forMessage) => this.readConfig(link, forMessage),
        files: this.config.files,
        known: () => this.config.values ?? {},
      },
    });
    this.changes =
      changes ?? new FolderChanges({ folder: root, store: options.store, log: options.log, buffers });
  }

  /** False while a worktree is being made, and after it has been removed. */
  get isPresent(): boolean {
    return this.worktree?.isPresent ?? true;
  }

  /** The checkout of one of this folder's worktrees. It has the folder's memory and settings. */
  in(worktree: Worktree): Checkout {
    const settings: Options["settings"] = (folder) => this.given.settings(worktree.inFolder(folder));
    return new Checkout({ ...this.given, root: worktree.site.root, settings }, worktree, this.changes);
  }

  /** This checkout's copy of a file that is named by its path in the workspace folder's. */
  own(file: string): string {
    return this.worktree?.own(file) ?? file;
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
