export interface EditorListener {
  /** Something in the workspace changed on disk. */
  diskChanged(): void;
  /** The user has started a command in a terminal. Call the result when it ends. */
  userRuns(): () => void;
  /**
   * The user is about to save, create, move or delete these files or folders, or did so at `since`.
   * Call the result once it is done.
   */
  userWrites(paths: string[], since?: number): Promise<() => Promise<void>>;
}

/** The editor's open documents. Every path is a real path. */
export interface Buffers {
  /** Reports to the listener until the result is called. */
  watch(listener: EditorListener): () => void;
  /** Where a file's unsaved edits would overlap with these bytes: its text with both sides marked. */
  overlap(path: string, bytes: Buffer): string | undefined;
  isUnsaved(path: string): boolean;
  /** Codex or Undo has written these files. That is merged into their unsaved edits as soon as typing allows. */
  follow(paths: string[]): void;
}

export const noBuffers: Buffers = {
  watch: () => () => undefined,
  overlap: () => undefined,
  isUnsaved: () => false,
  follow: () => undefined,
};
